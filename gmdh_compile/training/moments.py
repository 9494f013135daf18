"""The normal equations of every pair in a pool, from a few matrix products instead of a design matrix for each.

A term such as a²·b is written as its exponents, (2, 1). The product of two terms is again of the form aⁱ·bʲ, and
its sum over the rows is, for all pairs at once, the matrix product of the pool's i-th and j-th powers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import add, iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.training.least_squares import NormalEquations

Term = tuple[int, ...]
Design = tuple[Term, ...]
Values = NDArray[np.floating[Any]]

# In the order of the parameters of `quadratic2`.
QUADRATIC: Design = ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1))

# Rows are taken in runs whose powers stay in cache, but not so short that the matrix products slow down.
RUN_VALUES, MIN_RUN_ROWS = 1 << 15, 512


@dataclass
class Moments:
    """Weighted sums over rows, which add up across blocks. Keys are a term's exponents without the zeros.

    No exponent gives one number, one exponent a number for each member, and two a matrix [leading, members].
    """

    plain: dict[Term, Floats]
    # The same times each response, along a first axis.
    with_responses: dict[Term, Floats]
    # Each response's own sum of squares.
    squares: Floats

    def __add__(self, other: Moments) -> Moments:
        return Moments(
            {key: sums + other.plain[key] for key, sums in self.plain.items()},
            {key: sums + other.with_responses[key] for key, sums in self.with_responses.items()},
            self.squares + other.squares,
        )

    @property
    def weight(self) -> float:
        return float(self.plain[()])

    def normal_equations(self, members: Ints, design: Design = QUADRATIC) -> NormalEquations:
        """For the candidates whose inputs are `members` [inputs, candidates]."""
        products, layout = _products(design)
        gram = _pick(self.plain, products, members, ())[layout]
        return NormalEquations(gram, _pick(self.with_responses, design, members, self.squares.shape))


def pairs(members: int, leading: int | None = None) -> Ints:
    """Every ascending pair [2, pairs] whose first member is among the leading ones."""
    return np.array(np.triu_indices(members if leading is None else leading, 1, members))


def pair_moments(
    pool: Values,
    responses: Values,
    weight: Values | None = None,
    designs: tuple[Design, ...] = (QUADRATIC,),
    leading: int | None = None,
) -> Moments:
    """The sums that the designs need, for a pool [members, rows] and responses [responses, rows].

    Products are taken in the pool's precision, and added up in float64. With `leading`, only pairs that start
    with one of that many first members are covered.
    """
    step = max(MIN_RUN_ROWS, RUN_VALUES // max(len(pool), 1))
    runs = (slice(start, start + step) for start in range(0, max(pool.shape[1], 1), step))
    return reduce(
        iadd,
        (
            _Run(pool[:, run], responses[:, run], None if weight is None else weight[run], leading).moments(designs)
            for run in runs
        ),
    )


def _key(term: Term) -> Term:
    return tuple(power for power in term if power)


@cache
def _products(design: Design) -> tuple[Design, Ints]:
    """The distinct products of two terms, and where each stands in the Gram matrix."""
    table = [[tuple(map(add, row, column)) for column in design] for row in design]
    products = tuple(dict.fromkeys(product for row in table for product in row))
    return products, np.array([[products.index(product) for product in row] for row in table])


@cache
def _keys(designs: tuple[Design, ...]) -> tuple[list[Term], list[Term]]:
    """The plain sums that are needed, and those with responses. Matrices come first, as others follow from them."""
    plain = {_key(product) for design in designs for product in _products(design)[0]}
    with_responses = {_key(term) for design in designs for term in design}
    return sorted(plain, key=lambda k: (len(k), k))[::-1], sorted(with_responses, key=lambda k: (len(k), k))[::-1]


def _pick(sums: dict[Term, Floats], terms: Sequence[Term], members: Ints, shape: tuple[int, ...]) -> Floats:
    picked = np.empty((len(terms), *shape, members.shape[1]))
    for row, term in zip(picked, terms, strict=True):
        inputs = [members[slot] for slot, power in enumerate(term) if power]
        row[:] = sums[_key(term)][(..., *(inputs or [None]))]
    return picked


class _Run:
    """The powers of the pool over one run of rows, each computed once."""

    def __init__(self, pool: Values, responses: Values, weight: Values | None, leading: int | None) -> None:
        self.powers = {1: np.ascontiguousarray(pool)}
        self.responses = responses.astype(pool.dtype, copy=False)
        self.weight = None if weight is None else weight.astype(pool.dtype, copy=False)
        self.leading = len(pool) if leading is None else leading

    def power(self, exponent: int) -> Values:
        if exponent not in self.powers:
            unit = 1 if exponent > 0 else -1
            self.powers[exponent] = (
                1 / self.powers[1] if exponent == -1 else self.power(exponent - unit) * self.power(unit)
            )
        return self.powers[exponent]

    def moments(self, designs: tuple[Design, ...]) -> Moments:
        plain, with_responses = _keys(designs)
        weighted = self.responses if self.weight is None else self.responses * self.weight
        by_response = [self.sums(with_responses, factor) for factor in weighted]
        return Moments(
            self.sums(plain, self.weight),
            {key: np.array([sums[key] for sums in by_response]) for key in with_responses},
            np.sum(weighted * self.responses, axis=1, dtype=float),
        )

    def sums(self, keys: list[Term], factor: Values | None) -> dict[Term, Floats]:
        """Each key's sum over the rows, with every row multiplied by its factor."""
        members, rows = self.powers[1].shape
        square = self.leading == members
        by_row = np.ones(rows, self.powers[1].dtype) if factor is None else factor
        sums: dict[Term, Floats] = {}
        # np.dot lets other threads run, which the @ operator does not for a small result.
        for key in keys:
            if not key:
                found = by_row.sum(dtype=float)
            elif len(key) == 1:
                split = (key[0] - 1, 1)
                found = sums[split].diagonal() if square and split in sums else np.dot(self.power(key[0]), by_row)
            elif square and key[::-1] in sums:
                found = sums[key[::-1]].T
            else:
                left = self.power(key[0])[: self.leading]
                found = np.dot(left if factor is None else left * factor, self.power(key[1]).T)
            sums[key] = np.asarray(found, float)
        return sums
