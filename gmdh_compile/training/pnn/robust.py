"""M-regression that skips gross errors.

A residual is either normal noise or a gross error from a Cauchy law as wide as the target, and costs the negative
log-likelihood of the likelier. The same cost ranks structures, so that outliers cannot choose the terms.
"""

from collections.abc import Callable

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.pnn.problem import EXACT

# At most this share of the rows can be outliers.
MAX_OUTLIERS = 0.3
# Before any row is seen, the odds against its being an outlier.
ODDS = 9
TRIMMED_STEPS, MAX_STEPS = 2, 8


def fewest_rows(rows: Ints, n_terms: int) -> Ints:
    """How many of so many rows a model must fit. Two beyond its coefficients are needed to measure noise."""
    return np.minimum(rows, np.maximum(rows - (MAX_OUTLIERS * rows).astype(np.int64), n_terms + 3))


def closest_rows(residual: Floats, weight: Floats, n_terms: int) -> Mask:
    """The rows that each model fits best, among those with a weight: as few as it must fit."""
    sizes = np.where(weight > 0, np.abs(residual), np.inf)
    last = fewest_rows(np.count_nonzero(weight, axis=1), n_terms) - 1
    return np.asarray(sizes <= np.sort(sizes, axis=1)[np.arange(len(sizes)), last, None])


def regress(
    residuals: Callable[[Ints, Floats], Floats], weight: Floats, start: Floats, n_terms: int
) -> tuple[Floats, Floats, Floats]:
    """The row weights, residuals and loss of each model. `residuals` fits some of the models under given weights."""
    used, active = start, np.arange(len(weight))
    residual, loss = residuals(active, used), np.empty(len(weight))
    # Outliers inflate the noise and so hide in it. The first steps therefore fit the closest rows alone.
    for _ in range(TRIMMED_STEPS):
        used = weight * closest_rows(residual, weight, n_terms)
        residual = residuals(active, used)
    for steps_left in reversed(range(MAX_STEPS)):
        wanted, loss[active] = _judge(residual[active], weight[active], used[active], n_terms)
        changed = (wanted != used[active]).any(axis=1)
        if not (steps_left and changed.any()):
            break
        active = active[changed]
        used[active] = wanted[changed]
        residual[active] = residuals(active, used[active])
    return used, residual, loss


def _judge(residual: Floats, weight: Floats, used: Floats, n_terms: int) -> tuple[Floats, Floats]:
    """The weights for the next step, and the loss of this one."""
    squares, rows = residual**2, np.count_nonzero(used, axis=1)
    variance = (used * squares).sum(axis=1) / used.sum(axis=1) * rows / np.maximum(rows - n_terms - 1, 1)
    variance = np.maximum(variance, EXACT**2)
    as_noise = (np.log(2 * np.pi * variance)[:, None] + squares / variance[:, None]) / 2
    as_gross = np.log(np.pi * ODDS) + np.log1p(squares)
    kept = (as_noise < as_gross) | closest_rows(residual, weight, n_terms)
    loss = (weight * np.where(kept, as_noise, as_gross)).sum(axis=1)
    # Each coefficient can absorb a row, so those rows are no evidence of small noise.
    return weight * kept, loss - (n_terms + 1) / 2 * np.log(variance)
