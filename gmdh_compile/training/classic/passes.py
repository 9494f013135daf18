"""The passes over the rows. Each gives sums, so threads, streams and clusters all serve."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import TypeVar

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.expression import evaluate
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.training.classic.families import Polynomial
from gmdh_compile.training.classic.pool import Pool, Rows
from gmdh_compile.training.moments import Design, Moments, pair_moments

CONSTANT: Design = ((0,),)

Sources = Sequence[Blocks[list[Rows]]]


@dataclass(frozen=True)
class Survey:
    """What one pass learns about a pool."""

    # By split, by side (training, then control), and by whether the inputs' centring is undone.
    moments: dict[tuple[int, int, bool], Moments]
    # The newest members' sums of squared errors [splits, sides, members], and the least and most of their values.
    errors: Floats
    low: Floats
    high: Floats

    def __add__(self, other: Survey) -> Survey:
        return Survey(
            {key: moments + other.moments[key] for key, moments in self.moments.items()},
            self.errors + other.errors,
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
        )

    def mean_errors(self, sums: Floats) -> Floats:
        """From sums of squares [splits, sides, ...], the delivered split's training error and the control error."""
        splits = range(len(sums))
        control_weight = sum(self.moments[split, 1, False].weight for split in splits)
        training_weight = self.moments[splits[-1], 0, False].weight
        return np.maximum([sums[-1, 0] / training_weight, sums[:, 1].sum(axis=0) / control_weight], 0)


Sum = TypeVar("Sum", Survey, Floats)


def _total(sources: Sources, function: Callable[[list[Rows]], Sum]) -> Sum:
    total: Sum = reduce(add, (blocks.reduce(function) for blocks in sources))
    return total


def survey(sources: Sources, pool: Pool, polynomials: Sequence[Polynomial], shifts: Floats) -> Survey:
    return _total(sources, partial(_survey, pool, polynomials, shifts))


def curve_errors(sources: Sources, pool: Pool, curves: dict[str, Floats]) -> Floats:
    """Sums of squares [splits, sides, curves, newest], given each curve's parameters [splits, parameters, newest]."""
    return _total(sources, partial(_curve_errors, pool, curves))


def _survey(pool: Pool, polynomials: Sequence[Polynomial], shifts: Floats, block: list[Rows]) -> Survey:
    designs: dict[bool, tuple[Design, ...]] = {False: (CONSTANT,)}
    for polynomial in polynomials:
        designs[polynomial.shifted] = (*designs.get(polynomial.shifted, ()), polynomial.design)
    # Only a ratio, whose inputs come in either order, or a third input needs products among the older members.
    leading = None if any(p.divides or p.n_inputs > 2 for p in polynomials) else pool.newest
    # Features predict nothing by themselves, and their bounds are known.
    neurons = pool.newest if pool.neurons else 0
    moments, errors, lows, highs = {}, [], [], []
    for split, rows in enumerate(block):
        values = rows.values(pool)
        errors.append(rows.errors(values[:neurons]))
        lows.append(values[:neurons].min(axis=1, initial=np.inf))
        highs.append(values[:neurons].max(axis=1, initial=-np.inf))
        for shifted, needed in designs.items():
            inputs = values + shifts[:, None] if shifted else values
            for side, part in enumerate(rows.sides):
                weight = None if rows.weight is None else rows.weight[part]
                # A member that comes near zero spoils only its own ratios, and those are not tried.
                with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                    found = pair_moments(inputs[:, part], rows.response[None, part], weight, needed, leading)
                moments[split, side, shifted] = found
    return Survey(moments, np.array(errors), np.min(lows, axis=0), np.max(highs, axis=0))


def _curve_errors(pool: Pool, curves: dict[str, Floats], block: list[Rows]) -> Floats:
    errors = []
    for split, rows in enumerate(block):
        inputs = [rows.values(pool)[: pool.newest]]
        outputs = (evaluate(FUNCTIONS[name].expr, inputs, params[split, :, :, None]) for name, params in curves.items())
        errors.append(np.stack([*map(rows.errors, outputs)], axis=1))
    return np.array(errors)
