"""The passes over the rows. Each gives sums, so threads, streams and clusters all serve."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.training.classic.families import Polynomial
from gmdh_compile.training.classic.outputs import measure
from gmdh_compile.training.classic.pool import Layer, Pool, Rows
from gmdh_compile.training.moments import Design, Layout, layout_of

CONSTANT: Design = ((0,),)
LINE: Design = ((0,), (1,))

Sources = Sequence[Blocks[list[Rows]]]
# Moments are taken of the pool as it is, and for some functions also with its centring undone.
Layouts = dict[bool, Layout]


@dataclass(frozen=True)
class Sums:
    """Moments and errors start with the axes [splits, sides]. The sides are training, then control."""

    moments: dict[bool, Floats]
    # Of the last layer's neurons: their squared errors, and the least and most of their values in any split.
    errors: Floats
    low: Floats
    high: Floats

    def __add__(self, other: Sums) -> Sums:
        moments = {shifted: sums + other.moments[shifted] for shifted, sums in self.moments.items()}
        errors = self.errors + other.errors
        return Sums(moments, errors, np.minimum(self.low, other.low), np.maximum(self.high, other.high))


@dataclass(frozen=True)
class Survey:
    """What one pass learns about a pool."""

    layouts: Layouts
    sums: Sums
    # Of the training rows of the split that is delivered, and of the control rows of all splits.
    weights: Floats

    def mean_errors(self, squares: Floats) -> Floats:
        """From sums of squares [splits, sides, candidates], the training and control errors [2, candidates]."""
        return np.maximum(_by_side(squares) / self.weights[:, None], 0)


def _by_side(sums: Floats) -> Floats:
    return sums[0] if len(sums) == 1 else np.array([sums[-1, 0], sums[:, 1].sum(axis=0)])


def survey(sources: Sources, pool: Pool, polynomials: Sequence[Polynomial], shifts: Floats) -> Survey:
    designs: dict[bool, tuple[Design, ...]] = {False: (CONSTANT, LINE)}
    for polynomial in polynomials:
        designs[polynomial.shifted] = (*designs.get(polynomial.shifted, ()), polynomial.design)
    # Only a third input needs products among the older members.
    leading = len(pool) if any(polynomial.n_inputs > 2 for polynomial in polynomials) else pool.newest
    layouts = {shifted: layout_of(needed, len(pool), leading) for shifted, needed in designs.items()}
    sums = _total(sources, partial(_sums, pool, layouts, shifts))
    return Survey(layouts, sums, _by_side(sums.moments[False][..., layouts[False].weight]))


def trial_errors(sources: Sources, pool: Pool, trials: Sequence[Layer]) -> Floats:
    """Sums of squares [trials, splits, sides, neurons] of layers of one size that might follow the pool."""
    return _total(sources, partial(_trial_errors, pool, trials))


Total = TypeVar("Total", Sums, Floats)


def _total(sources: Sources, function: Callable[[list[Rows]], Total]) -> Total:
    total: Total = reduce(add, [blocks.reduce(function) for blocks in sources])
    return total


def _sums(pool: Pool, layouts: Layouts, shifts: Floats, block: list[Rows]) -> Sums:
    neurons = pool.newest if pool.layers else 0
    moments = {shifted: np.zeros((len(block), 2, layout.size)) for shifted, layout in layouts.items()}
    errors, low = np.zeros((len(block), 2, neurons)), np.array([np.inf] * neurons)
    high = -low
    for split, rows in enumerate(block):
        values = rows.values(pool)
        measure(values, rows.response, rows.weight, rows.edges, errors[split], low, high)
        for shifted, layout in layouts.items():
            inputs = values + shifts[:, None] if shifted else values
            weight = rows.weight if rows.weighted else None
            layout.add_rows(moments[shifted][split], inputs, rows.response, weight, rows.edges)
    return Sums(moments, errors, low, high)


def _trial_errors(pool: Pool, trials: Sequence[Layer], block: list[Rows]) -> Floats:
    errors = np.zeros((len(trials), len(block), 2, len(trials[0])))
    everything = np.full(len(trials[0]), -np.inf), np.full(len(trials[0]), np.inf)
    for split, rows in enumerate(block):
        values = rows.values(pool)
        for layer, sums in zip(trials, errors, strict=True):
            measure(layer.apply(values, split), rows.response, rows.weight, rows.edges, sums[split], *everything)
    return errors
