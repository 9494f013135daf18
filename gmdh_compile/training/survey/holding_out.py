"""Choose the rows that are kept out of training to measure the model."""

from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Holdout
from gmdh_compile.tables.table import Block, Table
from gmdh_compile.training.splits import held_out
from gmdh_compile.training.survey.outcomes import Outcomes

# More rows would hardly sharpen the measurement.
MAX_HELD_OUT_ROWS = 50_000
# A class keeps at least this many of its rows in training.
MIN_CLASS_ROWS = 3


def choose_holdout(table: Table, outcomes: Outcomes, fraction: float, seed: int, jobs: int) -> Holdout | None:
    """Only counts of rows decide it, so nothing of the held-out rows' values reaches the model."""
    if not fraction:
        return None
    blocks = table.read(outcomes.kinds, jobs)
    counts = blocks.reduce(partial(_class_counts, outcomes))
    holdout = Holdout(min(fraction, MAX_HELD_OUT_ROWS / max(int(counts.sum()), 1)), seed)
    rare = np.flatnonzero(counts * (1 - holdout.fraction) < 20 * MIN_CLASS_ROWS)
    if not isinstance(outcomes.target, ClassTarget) or not len(rare):
        return holdout
    parts = list(blocks.gather(partial(_rows_of_classes, outcomes, rare)))
    rows, y = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
    held, spared = held_out(rows, holdout), []
    for position in rare:
        shortfall = MIN_CLASS_ROWS - np.count_nonzero((y == position) & ~held)
        spared += rows[(y == position) & held][: max(shortfall, 0)].tolist()
    return Holdout(holdout.fraction, seed, tuple(sorted(spared)))


def _class_counts(outcomes: Outcomes, block: Block) -> Ints:
    y, _, usable = outcomes.of(block)
    if isinstance(outcomes.target, ClassTarget):
        return np.bincount(y[usable].astype(np.intp), minlength=len(outcomes.target.labels))
    return np.array([np.count_nonzero(usable)])


def _rows_of_classes(outcomes: Outcomes, classes: Ints, block: Block) -> tuple[Ints, Floats]:
    y, _, usable = outcomes.of(block)
    chosen = usable & np.isin(y, classes)
    return block.row_numbers[chosen], y[chosen]
