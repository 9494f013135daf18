"""Many small least-squares problems solved at once from their normal equations."""

from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.training.kernels import kernel

# Sums of products carry about 15 digits, so a smaller share of a term's sum of squares may be rounding alone.
CUTOFF = 1e-11


class NormalEquations(NamedTuple):
    """XᵀWX and XᵀWy for each of many designs X. Problems come last, so that the innermost loops are long."""

    gram: Floats  # [terms, terms, problems]
    right: Floats  # [terms, responses, problems]

    def solve(self, cutoff: float = CUTOFF, ridge: float | Floats = 0.0) -> Floats:
        """The coefficients [terms, responses, problems], by elimination in the order of the terms.

        A term that the earlier ones explain, but for a share `cutoff` of its sum of squares, gets the coefficient 0.
        A singular problem thus has the fitted values that an SVD gives it, with fewer terms: an indicator loses its
        square. `ridge` is added to the diagonal, and broadcasts against [terms, problems].
        """
        size = len(self.gram)
        system = np.empty((size, size + self.right.shape[1], self.gram.shape[2]))
        system[:, :size], system[:, size:] = self
        diagonal = np.einsum("iip->ip", system[:, :size])
        diagonal += ridge
        solution = np.empty(self.right.shape)
        _eliminate(system, cutoff * diagonal, solution)
        return solution

    def gain(self, coefficients: Floats) -> Floats:
        """How far any coefficients lower each response's sum of squares on these rows [responses, problems]."""
        gain = np.zeros(self.right.shape[1:])
        gram, right, coefficients = map(np.ascontiguousarray, (*self, coefficients))
        _add_gain(gram, right, coefficients, gain)
        return gain


@kernel()
def _eliminate(system: Floats, least: Floats, solution: Floats) -> None:
    """Works on the upper triangle, and leaves the inverse of each pivot in its place."""
    size, width, problems = system.shape
    for k in range(size):
        for p in range(problems):
            system[k, k, p] = 1 / system[k, k, p] if system[k, k, p] > least[k, p] else 0.0
        for i in range(k + 1, size):
            for j in range(i, width):
                for p in range(problems):
                    system[i, j, p] -= system[k, i, p] * system[k, k, p] * system[k, j, p]
    for k in range(size - 1, -1, -1):
        for r in range(width - size):
            for p in range(problems):
                solution[k, r, p] = system[k, size + r, p] * system[k, k, p]
            for i in range(k):
                for p in range(problems):
                    system[i, size + r, p] -= system[i, k, p] * solution[k, r, p]


@kernel()
def _add_gain(gram: Floats, right: Floats, coefficients: Floats, gain: Floats) -> None:
    size, responses, problems = right.shape
    for r in range(responses):
        for i in range(size):
            for p in range(problems):
                gain[r, p] += 2 * coefficients[i, r, p] * right[i, r, p]
            for j in range(size):
                for p in range(problems):
                    gain[r, p] -= coefficients[i, r, p] * gram[i, j, p] * coefficients[j, r, p]
