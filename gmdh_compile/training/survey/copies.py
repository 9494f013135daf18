"""Point out columns that give the target away."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import ClassTarget, NumberColumn
from gmdh_compile.tables.wording import quoted
from gmdh_compile.training.dataset import Batch, Dataset

SAMPLE_ROWS = 2000
GLANCE_ROWS = 128
MIN_ROWS = 8
# Leaves room for a copy that was rounded, or is in other units.
MIN_CORRELATION = 0.99999


def copy_notes(dataset: Dataset) -> list[str]:
    # A glance at the first block clears nearly every table, and saves a pass over a large one.
    suspects: Sequence[int] = range(len(dataset.columns))
    glance = next(dataset.batches.gather(partial(_thinned, GLANCE_ROWS)))
    if len(glance) >= MIN_ROWS and np.ptp(glance.y):
        suspects = _copies(dataset, glance, suspects, 0.999)
    if not suspects or dataset.n_rows < MIN_ROWS:
        return []
    return [
        f"{quoted(dataset.columns[k].name)} is a copy of the target, perhaps in other units or words, so the model "
        "will only repeat it. Unless it is known at the time of predicting, leave it out (--ignore)."
        for k in _copies(dataset, dataset.sample(SAMPLE_ROWS), suspects, MIN_CORRELATION)
    ]


def _thinned(limit: int, batch: Batch) -> Batch:
    rows = slice(None, None, len(batch) // limit + 1)
    return Batch(batch.rows[rows], batch.x[:, rows], batch.y[rows], batch.weight[rows])


def _copies(dataset: Dataset, batch: Batch, suspects: Sequence[int], threshold: float) -> list[int]:
    if isinstance(dataset.target, ClassTarget):
        _, first, group = np.unique(batch.y, return_index=True, return_inverse=True)
        # Each class has one value, and no two classes share theirs.
        own = batch.x[:, first]
        alike = ((batch.x == own[:, group]) | (np.isnan(batch.x) & np.isnan(own[:, group]))).all(axis=1)
        return [k for k in suspects if alike[k] and len(np.unique(own[k])) == len(first) > 1]
    strength = np.abs(_correlations(batch.x, batch.y))
    return [k for k in suspects if strength[k] >= threshold and isinstance(dataset.columns[k], NumberColumn)]


def _correlations(x: Floats, y: Floats) -> Floats:
    """Of each column with y, over the rows where it is finite. Zero where that is too few."""
    known = np.isfinite(x)
    count = known.sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        a, b = (np.where(known, v - np.where(known, v, 0).sum(axis=1, keepdims=True) / count, 0) for v in (x, y))
        correlations = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1)) / np.sqrt((b * b).sum(axis=1))
    return np.where(count[:, 0] >= MIN_ROWS, np.nan_to_num(correlations), 0)
