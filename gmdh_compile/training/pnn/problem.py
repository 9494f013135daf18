"""The rows that a search sees, the folds that it runs in, and the coding of monomials.

A monomial is a row of factor numbers in descending order, padded with 0 for the constant 1: x1·x5³ is [5, 5, 5, 1].
That is its exponent vector written sparsely, so a thousand columns cost no more room than five.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from gmdh_compile.arrays import Floats, Ints, Mask

# Residuals below this share of the target's spread are rounding.
EXACT = 1e-9


@dataclass(frozen=True)
class Problem:
    """All folds are searched in the same arrays, but none learns from another. The last holds no rows out."""

    x: Floats  # [factors, rows], the first being the constant 1
    y: Floats  # with a median of 0 and a spread of 1
    weight: Floats
    held_out: Mask  # [folds, rows]
    robust: bool
    jobs: int

    @cached_property
    def fold_weights(self) -> Floats:
        return self.weight * ~self.held_out

    @cached_property
    def fold_rows(self) -> Ints:
        return np.asarray((~self.held_out).sum(axis=1))

    @cached_property
    def rough_x(self) -> Floats:
        return self.x.astype(np.float32)

    @cached_property
    def rough_squares(self) -> Floats:
        return self.rough_x**2

    @cached_property
    def indicators(self) -> Mask:
        """The factors that equal their own square, the constant among them."""
        return np.asarray((self.x**2 == self.x).all(axis=1))

    @cached_property
    def _factor_keys(self) -> Ints:
        keys = np.random.default_rng(0).integers(2**63, size=len(self.x))
        keys[0] = 0
        return keys

    def values(self, monomials: Ints, rough: bool = False) -> Floats:
        """[..., rows] from [..., power]. Rough values are float32."""
        x = self.rough_x if rough else self.x
        values = x[monomials[..., 0]]
        for position in range(1, monomials.shape[-1]):
            if monomials[..., position].any():
                values *= x[monomials[..., position]]
        return values

    def keys(self, monomials: Ints) -> Ints:
        """A hash of each monomial. That of a product is the sum of its factors' hashes."""
        return np.asarray(self._factor_keys[monomials].sum(axis=-1))

    def structure_keys(self, fold: Ints, terms: Ints) -> Ints:
        """A hash of each set of monomials [models, terms, power] together with its fold."""
        keys = self.keys(terms)
        return np.asarray((keys * (keys >> 29)).sum(axis=-1) + fold)

    def row_keys(self, chosen: Mask) -> Ints:
        """A hash of each set of rows."""
        return np.asarray(chosen @ np.random.default_rng(1).integers(2**63, size=len(self.y)))

    def term_cost(self, monomials: Ints) -> Floats:
        """What a term costs in nats: its coefficient, and its choice among all monomials of its power."""
        powers, factors = np.arange(monomials.shape[-1] + 1), max(len(self.x) - 1, 1)
        table = gammaln(factors + powers) - gammaln(factors) - gammaln(powers + 1) + np.log(len(self.y)) / 2
        return np.asarray(table[np.count_nonzero(monomials, axis=-1)])
