"""The normal equations of every pair in a pool, from a few sums over the rows instead of a design matrix for each.

A term such as a²·b is written as its exponents, (2, 1). The product of two terms is again of the form aⁱ·bʲ, and
most such products are shared: the 27 entries of a quadratic's equations take only 7 sums that are a pair's own.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache
from operator import add

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.training.kernels import kernel
from gmdh_compile.training.least_squares import NormalEquations
from gmdh_compile.training.power_sums import SUMS_AT_ONCE, Powers, Values, power_sums

Term = tuple[int, ...]
Design = tuple[Term, ...]

# In the order of the parameters of `quadratic2`.
QUADRATIC: Design = ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
WEIGHT, SQUARES = (0, 0, 0), (0, 0, 2)


class Layout:
    """Which sums some designs need, and where each lies in one flat array."""

    def __init__(self, designs: tuple[Design, ...], members: int, leading: int) -> None:
        needed = {WEIGHT, SQUARES}.union(powers for design in designs for row in _entries(design) for powers, _ in row)
        self.size, self._leading = 0, leading
        self._starts: dict[Powers, int] = {}
        self._groups: list[tuple[Powers, ...]] = []
        for paired, size in ((False, members), (True, leading * members)):
            wanted = sorted(powers for powers in needed if bool(powers[1]) == paired)
            self._starts |= {powers: self.size + k * size for k, powers in enumerate(wanted)}
            self._groups += [tuple(wanted[k : k + SUMS_AT_ONCE]) for k in range(0, len(wanted), SUMS_AT_ONCE)]
            self.size += len(wanted) * size
        self.weight, self.squares = self._starts[WEIGHT], self._starts[SQUARES]
        self._addresses = {design: self._address(design, members) for design in designs}

    def add_rows(self, sums: Floats, pool: Values, response: Values, weight: Values | None, edges: Ints) -> None:
        """Each row of `sums` gets the rows between two edges. Arrays are contiguous, and values of one precision."""
        by_row = response if weight is None else weight
        for wanted in self._groups:
            add_sums = power_sums(wanted, pool.dtype.char, weight is not None)
            add_sums(pool, response, by_row, edges, sums, self._starts[wanted[0]], self._leading)

    def normal_equations(self, sums: Floats, members: Ints, design: Design) -> NormalEquations:
        """From sums [responses, size], for the candidates whose ascending inputs are `members` [inputs, candidates]."""
        gram, right = (np.empty((len(design), width, members.shape[1])) for width in (len(design), len(sums)))
        _gather(sums, self._addresses[design], np.ascontiguousarray(members), gram, right)
        return NormalEquations(gram, right)

    def _address(self, design: Design, members: int) -> Ints:
        """For each entry, a start, then two inputs and the step in the flat array for each."""

        def address(powers: Powers, slots: list[int]) -> tuple[int, ...]:
            steps = [(0, 0), (0, 1), (members, 1)][len(slots)]
            return self._starts[powers], *[0, 0, *slots][-2:], *steps

        return np.array([[address(*entry) for entry in row] for row in _entries(design)])


layout_of = lru_cache(maxsize=64)(Layout)


@dataclass(frozen=True)
class Moments:
    """Weighted sums over rows, which add up across blocks."""

    layout: Layout
    sums: Floats  # [responses, size]

    def __add__(self, other: Moments) -> Moments:
        return Moments(self.layout, self.sums + other.sums)

    @property
    def weight(self) -> float:
        return float(self.sums[0, self.layout.weight])

    @property
    def squares(self) -> Floats:
        """Each response's own sum of squares."""
        return self.sums[:, self.layout.squares]

    def normal_equations(self, members: Ints, design: Design = QUADRATIC) -> NormalEquations:
        return self.layout.normal_equations(self.sums, members, design)


@lru_cache(maxsize=4)
def pairs(members: int, leading: int | None = None) -> Ints:
    """Every ascending pair [2, pairs] whose first member is among the leading ones. Do not change the result."""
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
    layout = layout_of(designs, len(pool), len(pool) if leading is None else leading)
    pool, sums = np.ascontiguousarray(pool), np.zeros((len(responses), layout.size))
    weight = None if weight is None else np.ascontiguousarray(weight, pool.dtype)
    for own, response in zip(sums, np.ascontiguousarray(responses, pool.dtype), strict=True):
        layout.add_rows(own[None], pool, response, weight, np.array([0, pool.shape[1]]))
    return Moments(layout, sums)


@cache
def _entries(design: Design) -> list[list[tuple[Powers, list[int]]]]:
    """The normal equations, right-hand side last: each entry's sum, and the inputs that are its a and b."""

    def entry(term: Term, of_response: int) -> tuple[Powers, list[int]]:
        slots = [slot for slot, power in enumerate(term) if power]
        of_a, of_b = [*(term[slot] for slot in slots), 0, 0][:2]
        return (of_a, of_b, of_response), slots

    return [[*(entry(tuple(map(add, row, column)), 0) for column in design), entry(row, 1)] for row in design]


@kernel()
def _gather(sums: Floats, addresses: Ints, members: Ints, gram: Floats, right: Floats) -> None:
    size = len(gram)
    for i in range(size):
        for j in range(size + len(sums)):
            start, a, b, step_a, step_b = addresses[i, min(j, size)]
            source, out = (sums[0], gram[i, j]) if j < size else (sums[j - size], right[i, j - size])
            for k in range(len(out)):
                out[k] = source[start + step_a * members[a, k] + step_b * members[b, k]]
