"""Many small least-squares problems solved at once from their normal equations."""

from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats

# Sums of products carry about 15 digits, so a smaller share of a term's sum of squares may be rounding alone.
CUTOFF = 1e-11


class NormalEquations(NamedTuple):
    """XᵀWX and XᵀWy for each of many designs X. Problems come last, so that NumPy's loops are long."""

    gram: Floats  # [terms, terms, problems]
    right: Floats  # [terms, responses, problems]

    def solve(self, cutoff: float = CUTOFF, ridge: float | Floats = 0.0) -> Floats:
        """The coefficients [terms, responses, problems], by elimination in the order of the terms.

        A term that the earlier ones explain, but for a share `cutoff` of its sum of squares, gets the coefficient 0.
        A singular problem thus has the fitted values that an SVD gives it, with fewer terms: an indicator loses its
        square. `ridge` is added to the diagonal, and broadcasts against [terms, problems].
        """
        size = len(self.gram)
        system = np.concatenate([self.gram, self.right], axis=1)
        diagonal = np.einsum("iip->ip", system[:, :size])
        diagonal += ridge
        least = cutoff * diagonal
        for k in range(size):
            row = system[k, k + 1 :]
            scaled = row / np.where(diagonal[k] > least[k], diagonal[k], np.inf)
            system[k + 1 :, k + 1 :] -= row[: size - k - 1, None] * scaled
            row[:] = scaled
        for k in reversed(range(1, size)):
            system[:k, size:] -= system[:k, k, None] * system[k, size:]
        return system[:, size:]

    def gain(self, coefficients: Floats) -> Floats:
        """How far any coefficients lower each response's sum of squares on these rows [responses, problems]."""
        fitted = np.einsum("ijp,jrp->irp", self.gram, coefficients)
        return np.asarray(np.einsum("irp,irp->rp", coefficients, 2 * self.right - fitted))
