"""M-regression that skips gross errors.

A residual is either normal noise or a gross error from a Cauchy law as wide as the target, and costs the negative
log-likelihood of the likelier. The same cost ranks structures, so that outliers cannot choose the terms.
"""

from collections.abc import Callable

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.training.pnn.problem import EXACT

# At most this share of the rows can be outliers.
MAX_OUTLIERS = 0.3
# Before any row is seen, the odds against its being an outlier.
ODDS = 9
TRIMMED_STEPS, MAX_STEPS = 2, 8


def regress(
    residuals: Callable[[Ints, Floats], Floats], weight: Floats, start: Floats, n_coefficients: int
) -> tuple[Floats, Floats, Floats]:
    """The row weights, residuals and loss of each model. `residuals` fits some of the models under given weights."""
    in_fold = weight > 0
    rows = in_fold.sum(axis=1)
    least = np.minimum(rows, np.maximum(rows - (MAX_OUTLIERS * rows).astype(np.int64), n_coefficients + 2))
    used, active = start.copy(), np.arange(len(weight))
    residual, loss = residuals(active, used), np.empty(len(weight))
    for step in range(MAX_STEPS + 1):
        squares = np.where(in_fold[active], residual[active] ** 2, 1e300)
        kept = squares <= np.sort(squares, axis=1)[np.arange(len(active)), least[active] - 1, None]
        # Outliers inflate the noise and so hide in it. The first steps therefore fit the closest rows alone.
        if step >= TRIMMED_STEPS:
            kept, loss[active] = _judge(residual[active] ** 2, weight[active], used[active], kept, n_coefficients)
        wanted = weight[active] * kept
        changed = (wanted != used[active]).any(axis=1) | (step < TRIMMED_STEPS)
        if step == MAX_STEPS or not changed.any():
            break
        active = active[changed]
        used[active] = wanted[changed]
        residual[active] = residuals(active, used[active])
    return used, residual, loss


def _judge(squares, weight, used, closest, n_coefficients):
    rows = np.count_nonzero(used, axis=1)
    variance = (used * squares).sum(axis=1) / used.sum(axis=1) * rows / np.maximum(rows - n_coefficients, 1)
    variance = np.maximum(variance, EXACT**2)
    as_noise = (np.log(2 * np.pi * variance)[:, None] + squares / variance[:, None]) / 2
    as_gross = np.log(np.pi * ODDS) + np.log1p(squares)
    kept = closest | (as_noise < as_gross)
    # Each coefficient can absorb a row, so those rows are no evidence of small noise.
    return kept, (weight * np.where(kept, as_noise, as_gross)).sum(axis=1) - n_coefficients / 2 * np.log(variance)
