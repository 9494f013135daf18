"""The curvature of the loss in the head's weights, and its inverse."""

import numpy as np

from gmdh_compile.arrays import Floats, Singles

# Rounding grows with the length of a float32 sum, so runs of this many rows are added in float64.
RUN_ROWS = 1024
# Ridges to try against that rounding, per node and unit of weight. Many equal rows need more than the first.
ROUNDING = (1e-7, 1e-6, 1e-5, 1e-4, 1e-2)


def curvature_of(values: Singles, weight: Singles) -> Floats:
    """Σ weight·v·vᵀ over the rows."""
    total = np.zeros((len(values), len(values)))
    for start in range(0, len(weight), RUN_ROWS):
        scaled = values[:, start : start + RUN_ROWS] * np.sqrt(weight[start : start + RUN_ROWS])
        total += np.dot(scaled, scaled.T)
    return total


def invert(curvature: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """The inverse under a ridge, and that ridge, raised until the matrix is positive definite with room to spare."""
    unit = len(ridge) * curvature[..., 0, 0].max()
    for rounding in ROUNDING:
        penalty = ridge + rounding * unit
        try:
            np.linalg.cholesky(curvature + np.diag(penalty / 2))
        except np.linalg.LinAlgError:
            continue
        break
    return np.linalg.inv(curvature + np.diag(penalty)), penalty
