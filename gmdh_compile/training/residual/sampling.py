"""The rows that the search sees: a uniform sample, and more of the rows that such a sample would all but miss."""

from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats, Mask
from gmdh_compile.network.columns import CategoryColumn, Column
from gmdh_compile.training.dataset import Batch, Dataset
from gmdh_compile.training.features import MAX_INDICATORS
from gmdh_compile.training.splits import draw

# Rare classes are drawn more often, until together they have this share of the sample at most.
CLASS_SHARE = 0.05
# A value is rare if the sample has it fewer times than this, and is then drawn this many times as often.
RARE_ROWS, RARE_BOOST = 20, 100.0


def search_sample(dataset: Dataset, limit: int) -> tuple[Batch, Floats]:
    """The rows, and by how much drawing rare classes more often raises each score.

    Choosing rows by their inputs needs no correction, since it leaves the target's distribution at each input alone.
    """
    uniform, fraction = dataset.sample(limit), limit / dataset.n_rows
    counts = np.array(dataset.class_counts or (dataset.n_rows,)).clip(1)
    by_class = np.clip(CLASS_SHARE * dataset.n_rows / len(counts) / counts, 1, max(1 / fraction, 1))
    shifts = np.log(by_class[1:] / by_class[0] if len(counts) == 2 else by_class)
    if fraction >= 1:
        return uniform, shifts
    usual = {
        k: found for k, column in enumerate(dataset.columns) if (found := _usual(column, uniform.x[k])) is not None
    }
    if not usual and by_class.max() == 1:
        return uniform, shifts
    more = Batch.join(list(dataset.batches.gather(partial(_more_rows, dataset.seed, fraction, by_class, usual))))
    if len(more) > limit // 2:
        # Thinning all classes alike would undo their shifts, so the rare values give way.
        more = Batch.join(list(dataset.batches.gather(partial(_more_rows, dataset.seed, fraction, by_class, {}))))
    return Batch.join([uniform, more]), shifts


def _usual(column: Column, values: Floats) -> Floats | None:
    """The common values of a column that has rare ones too: a few categories, or a number that seldom changes."""
    if isinstance(column, CategoryColumn):
        counts = np.bincount(values.astype(np.intp), minlength=column.unseen_code)
        has_rare = column.missing_code <= MAX_INDICATORS and counts[: column.missing_code].min() < RARE_ROWS
        return np.flatnonzero(counts >= RARE_ROWS).astype(float) if has_rare else None
    middle = np.sort(values[: 4 * RARE_ROWS])[min(len(values), 4 * RARE_ROWS) // 2 :][:1]
    return middle if np.count_nonzero(values != middle) < RARE_ROWS else None


def _more_rows(seed: int, fraction: float, by_class: Floats, usual: dict[int, Floats], batch: Batch) -> Batch:
    rare: Mask = np.zeros(len(batch), bool)
    for column, values in usual.items():
        rare |= ~np.isin(batch.x[column], values)
    odds = np.where(rare, RARE_BOOST, 1) * (by_class[batch.y.astype(np.intp)] if len(by_class) > 1 else 1)
    drawn = draw(batch.rows, seed, "sample")
    return batch.where((fraction <= drawn) & (drawn < fraction * odds))
