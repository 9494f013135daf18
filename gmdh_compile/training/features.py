"""Choose each column's encodings from a sample of the rows. Every trainer starts here."""

from collections.abc import Iterator

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import CategoryColumn, NumberColumn
from gmdh_compile.network.encodings import LOOKUP
from gmdh_compile.network.graph import Feature
from gmdh_compile.training.dataset import Batch, Dataset, responses

MAX_INDICATORS = 12
# A category's mean is shrunk as if this many average rows had been added to it.
PRIOR_ROWS = 10


def choose_features(dataset: Dataset, sample: Batch) -> tuple[Feature, ...]:
    """Numbers get a mean near 0 and a spread near 1; indicators stay 0 or 1."""
    features: list[Feature] = []
    y = responses(dataset.target, sample.y)
    for index, (column, values) in enumerate(zip(dataset.columns, sample.x, strict=True)):
        if isinstance(column, NumberColumn):
            features += _number_features(index, column, values)
        else:
            features += _category_features(index, column, values, y)
    return tuple(features)


def _number_features(index: int, column: NumberColumn, values: Floats) -> Iterator[Feature]:
    known = values[np.isfinite(values)]
    if known.std() > 0:
        params = (np.median(known), column.low, column.high, known.mean(), 1 / known.std())
        yield Feature("scaled", index, tuple(map(float, params)))
    if len(values) - len(known) >= 3:
        yield Feature("gap", index)


def _category_features(index: int, column: CategoryColumn, values: Floats, y: Floats) -> Iterator[Feature]:
    codes = values.astype(np.intp)
    counts = np.bincount(codes, minlength=column.unseen_code + 1)
    present = np.count_nonzero(counts)
    for code in np.argsort(-counts, kind="stable")[: 1 if present == 2 else min(present, MAX_INDICATORS)]:
        yield Feature("level", index, (float(code),))
    if present > MAX_INDICATORS:
        for response in y[:3]:
            means = np.bincount(codes, response - response.mean(), len(counts)) / (counts + PRIOR_ROWS)
            yield Feature(LOOKUP, index, tuple(means.tolist()))
