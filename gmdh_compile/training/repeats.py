"""Find rows that were repeated by appending or oversampling. A copy across a split would leak its answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gmdh_compile.arrays import Ints
from gmdh_compile.network.columns import Column, NumberColumn
from gmdh_compile.network.model import Holdout
from gmdh_compile.training.dataset import Batch
from gmdh_compile.training.splits import held_out

MIN_ROWS, MIN_SHARE = 40, 0.2
# Equal inputs are natural, and tell something new, where they often differ in the target or make up a large group.
MAX_DISAGREEING, MAX_GROUP = 0.05, 0.05
# A column is a fine measurement if it has this many values, or one for every four distinct rows.
FINE_VALUES = 200


class Repeats(NamedTuple):
    """The numbers of rows that repeat another, in ascending order, and of that other."""

    rows: Ints = np.zeros(0, np.int64)
    firsts: Ints = np.zeros(0, np.int64)

    def originals(self, rows: Ints) -> Ints:
        if not len(self.rows):
            return rows
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, self.firsts[places], rows)


def find_repeats(columns: Sequence[Column], batch: Batch) -> Repeats:
    """None unless they are many, and chance cannot explain them: some column must be a fine measurement."""
    order, bits = np.argsort(batch.rows), np.ascontiguousarray(batch.x).view(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=len(bits), dtype=np.uint64) | np.uint64(1)
    hashes = sum(factor * (row ^ (row >> np.uint64(32))) for factor, row in zip(factors, bits, strict=True))
    _, firsts, groups, sizes = np.unique(np.take(hashes, order), True, True, True)
    originals = order[firsts[groups]]
    repeated = (originals != order) & (sizes[groups] <= MAX_GROUP * len(batch))
    copies, originals = order[repeated], originals[repeated]
    if len(batch) < MIN_ROWS or len(copies) < MIN_SHARE * len(batch):
        return Repeats()
    numbers = (values for column, values in zip(columns, batch.x, strict=True) if isinstance(column, NumberColumn))
    is_fine = any(len(np.unique(values)) >= min(len(firsts) // 4, FINE_VALUES) for values in numbers)
    if not is_fine or np.mean(batch.y[copies] != batch.y[originals]) > MAX_DISAGREEING:
        return Repeats()
    return Repeats(batch.rows[copies], batch.rows[originals])


def keeping_together(holdout: Holdout, repeats: Repeats, batch: Batch, classify: bool) -> Holdout:
    """The holdout with every repeat on the side of its original, and still a training row in every class."""
    originals = repeats.originals(batch.rows)
    spared = repeats.originals(np.array(holdout.spared, np.int64)).tolist()
    if classify:
        lost = np.setdiff1d(batch.y, batch.y[~held_out(originals, holdout)])
        spared += [int(originals[batch.y == position][0]) for position in lost]
    wanted = held_out(originals, replace(holdout, spared=tuple(spared)))
    drawn = held_out(batch.rows, replace(holdout, spared=()))
    spared, added = (sorted(batch.rows[differs].tolist()) for differs in (drawn & ~wanted, wanted & ~drawn))
    return replace(holdout, spared=tuple(spared), added=tuple(added))
