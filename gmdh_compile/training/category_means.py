"""A response's mean in each category, trusted as far as the categories really differ."""

import numpy as np

from gmdh_compile.arrays import Floats, Ints

# A mean is shrunk as if this many average rows had been added to its category: at least, and at most.
PRIOR_ROWS = (0.5, 1000.0)


def shrunk_means(codes: Ints, response: Floats, weight: Floats, n_codes: int) -> Floats:
    """Each code's deviation from the overall mean: the best linear estimate, and 0 for a code without rows."""
    if not len(codes):
        return np.zeros(n_codes)
    weight = weight / weight.mean()
    deviation = response - np.average(response, weights=weight)
    counts, sums = np.bincount(codes, weight, n_codes), np.bincount(codes, weight * deviation, n_codes)
    seen = counts > 0
    rows, levels = len(codes), np.count_nonzero(seen)
    # One-way analysis of variance tells the noise within a category from the spread between categories.
    explained = np.sum(sums[seen] ** 2 / counts[seen])
    within = (weight @ deviation**2 - explained) / max(rows - levels, 1)
    between = (explained - (levels - 1) * within) / max(rows - counts @ counts / rows, 1)
    prior = np.clip(within / max(between, 1e-300), *PRIOR_ROWS)
    return np.asarray(sums / (counts + prior))
