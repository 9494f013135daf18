"""One pass that sums up every column over the training rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Holdout
from gmdh_compile.tables.fingerprint import Checksums, checksums, hashable
from gmdh_compile.tables.limits import MAX_CATEGORIES, MAX_MAGNITUDE
from gmdh_compile.tables.table import Block
from gmdh_compile.training.splits import held_out
from gmdh_compile.training.survey.counting import ValueCounts
from gmdh_compile.training.survey.outcomes import Outcomes, Spread, check_magnitude


@dataclass(frozen=True)
class Numbers:
    """An entry for each number column. The range is of finite values, and is inverted when there are none."""

    low: Floats
    high: Floats
    has_gaps: Mask
    # Whole numbers that go up by one from row to row.
    counts_rows: Mask
    # Whole numbers that never repeat within a block. Only worked out for `Survey.possible_keys`.
    distinct: Mask

    def __add__(self, other: Numbers) -> Numbers:
        return Numbers(
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.has_gaps | other.has_gaps,
            self.counts_rows & other.counts_rows,
            self.distinct & other.distinct,
        )


@dataclass(frozen=True)
class Summary:
    table_rows: int
    rows_without_target: int
    rows_without_weight: int
    training_rows: int
    target: Spread
    class_counts: Ints
    numbers: Numbers
    categories: Sequence[ValueCounts]
    # Of all rows: the number columns, the category columns, then the target.
    checksums: Checksums

    def __add__(self, other: Summary) -> Summary:
        return Summary(
            self.table_rows + other.table_rows,
            self.rows_without_target + other.rows_without_target,
            self.rows_without_weight + other.rows_without_weight,
            self.training_rows + other.training_rows,
            self.target + other.target,
            self.class_counts + other.class_counts,
            self.numbers + other.numbers,
            [a + b for a, b in zip(self.categories, other.categories, strict=True)],
            self.checksums + other.checksums,
        )


@dataclass(frozen=True)
class Survey:
    """What to sum up."""

    outcomes: Outcomes
    holdout: Holdout | None
    numbers: Sequence[str]
    categories: Sequence[str]
    # Positions among `numbers` of the columns whose names suggest a key.
    possible_keys: Sequence[int]

    def summarise(self, block: Block) -> Summary:
        y, weight, usable = self.outcomes.of(block)
        training = usable & ~held_out(block.row_numbers, self.holdout) if self.holdout else usable
        x = block.stack(self.numbers)
        numbers = self._numbers(block, x, training)
        others = np.array([*(hashable(block.cells[name]) for name in self.categories), y])
        target, no_target = self.outcomes.target, int(np.count_nonzero(np.isnan(y)))
        class_counts = np.zeros(0, np.int64)
        if isinstance(target, ClassTarget):
            class_counts = np.bincount(y[training].astype(np.intp), minlength=len(target.labels))
        return Summary(
            table_rows=block.n_rows,
            rows_without_target=no_target,
            rows_without_weight=block.n_rows - no_target - int(np.count_nonzero(usable)),
            training_rows=int(np.count_nonzero(training)),
            target=Spread.of(y[training], weight[training]),
            class_counts=class_counts,
            numbers=numbers,
            categories=[ValueCounts.of(block.cells[name][training], MAX_CATEGORIES) for name in self.categories],
            checksums=checksums([x, others], block.start),
        )

    def _numbers(self, block: Block, everything: Floats, training: Mask) -> Numbers:
        x = everything if training.all() else everything.compress(training, axis=1)
        low, high = x.min(axis=1, initial=np.inf), x.max(axis=1, initial=-np.inf)
        has_gaps = np.isnan(low)
        if len(unbounded := np.flatnonzero(~(np.isfinite(low) & np.isfinite(high)))):
            finite = x[unbounded]
            finite[np.isinf(finite)] = np.nan
            low[unbounded] = np.fmin.reduce(finite, axis=1, initial=np.inf)
            high[unbounded] = np.fmax.reduce(finite, axis=1, initial=-np.inf)
        for k in np.flatnonzero((low < -MAX_MAGNITUDE) | (high > MAX_MAGNITUDE)).tolist():
            check_magnitude(block, self.numbers[k], np.where(np.isfinite(everything[k]) & training, everything[k], 0))

        counts_rows, distinct = np.ones(len(x), bool), np.zeros(len(x), bool)
        if block.n_rows:
            first, last = everything[:, 0], everything[:, -1]
            counts_rows = (last == first + (block.n_rows - 1)) & (first == np.floor(first))
            for k in np.flatnonzero(counts_rows).tolist():
                counts_rows[k] = (everything[k, 1:] == everything[k, :-1] + 1).all() and np.isfinite(first[k])
        for k in self.possible_keys:
            known = x[k][~np.isnan(x[k])]
            distinct[k] = (known == np.floor(known)).all() and len(np.unique(known)) >= 0.95 * len(known)
        return Numbers(low, high, has_gaps, counts_rows, distinct)
