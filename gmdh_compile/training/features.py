"""Choose each column's encodings from a sample of the rows. Every trainer starts here."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import CategoryColumn, NumberColumn
from gmdh_compile.network.encodings import LOOKUP
from gmdh_compile.network.graph import Feature
from gmdh_compile.training.category_means import CategorySums
from gmdh_compile.training.dataset import Batch, Dataset, responses

MAX_INDICATORS = 12
# Medians and spreads need no more rows than this.
SUMMARY_ROWS = 4096
MIN_GAPS = 3
SKEWED = 1.5
# A value is clamped if it lies this many times the width of the other values beyond them.
FENCE, MIN_DISTINCT = 100, 10


def choose_features(dataset: Dataset, sample: Batch) -> tuple[Feature, ...]:
    """The plain features, and the target's mean by category where indicators do not cover the categories."""
    features = plain_features(dataset, sample)
    for index, column in enumerate(dataset.columns):
        if isinstance(column, CategoryColumn) and column.missing_code > MAX_INDICATORS:
            wanted, one_fold = responses(dataset.target, sample.y), np.zeros(len(sample), np.int64)
            sums = CategorySums.of(sample.x[index], column.unseen_code + 1, wanted, sample.weight, one_fold, 1)
            features += [Feature(LOOKUP, index, tuple(means)) for means in sums.shrunk_means().deviations.tolist()]
    return tuple(features)


def plain_features(dataset: Dataset, sample: Batch) -> list[Feature]:
    """Numbers, with a mean near 0 and a spread near 1, and 0/1 indicators of gaps and common categories."""
    features: list[Feature] = []
    ordered = np.sort(sample.x[:, :: max(1, len(sample) // SUMMARY_ROWS)], axis=1)
    gaps = np.isnan(sample.x).sum(axis=1)
    for index, column in enumerate(dataset.columns):
        if isinstance(column, CategoryColumn):
            features += _indicators(index, sample.x[index])
            continue
        if column.low < column.high:
            features.append(_scaled(index, _fenced(column, ordered[index], sample.x[index]), ordered[index]))
        if MIN_GAPS <= gaps[index] < len(sample):
            features.append(Feature("gap", index))
    return features


def _fenced(column: NumberColumn, ordered: Floats, values: Floats) -> NumberColumn:
    """The range without the few values, such as 999999 for "unknown", that would flatten all the others."""
    distinct = ordered[1:][(ordered[1:] > ordered[:-1]) & (ordered[1:] < np.inf)]
    if len(distinct) < MIN_DISTINCT:
        return column
    skipped = max(2, len(distinct) // 100)
    low, high = distinct[skipped], distinct[-1 - skipped]
    low, high = low - FENCE * (high - low), high + FENCE * (high - low)
    if low <= column.low and column.high <= high:
        return column
    inside = values[(low <= values) & (values <= high)]
    low, high = column.low if low <= column.low else inside.min(), column.high if column.high <= high else inside.max()
    return replace(column, low=float(low), high=float(high))


def _scaled(index: int, column: NumberColumn, ordered: Floats) -> Feature:
    known = ordered[np.isfinite(ordered)].clip(column.low, column.high)
    if not len(known) or known[0] == known[-1]:
        # The column varies only on rows that are too rare to be among these.
        median = centre = known[0] if len(known) else column.low
        spread = (column.high - column.low) / 2
    else:
        median, centre = known[len(known) // 2], known.sum() / len(known)
        width = known[-1] - known[0]
        deviations = (known - centre) / width
        spread = width * np.sqrt(deviations @ deviations / len(known))
    return Feature("scaled", index, (float(median), column.low, column.high, float(centre), float(1 / spread)))


def _indicators(index: int, codes: Floats) -> Iterator[Feature]:
    counts = np.bincount(codes.astype(np.intp))
    present = int(np.count_nonzero(counts))
    for code in np.argsort(-counts, kind="stable")[: present - 1 if present <= 2 else min(present, MAX_INDICATORS)]:
        yield Feature("level", index, (float(code),))


def squashed(scaled: Feature, values: Floats) -> Feature | None:
    """A column with a long tail, compressed to [0, 1] so that a polynomial can resolve its crowded end."""
    median, low, high, centre, scale = scaled.params
    known = values[np.isfinite(values)].clip(low, high)
    deviations = (known - centre) * scale
    if len(np.unique(known)) <= 5:
        return None
    skew = np.mean((deviations - deviations.mean()) ** 3) / deviations.std() ** 3
    if abs(skew) < SKEWED:
        return None
    near, far = (low, high) if skew > 0 else (high, low)
    # The knee stays within what float32 and fixed point can resolve.
    knee = max(2 * float(np.median(np.abs(known[known != near] - near))), 1e-3 * (high - low))
    pole = near - float(np.sign(skew)) * knee
    if low <= pole <= high:
        return None
    size = (far - pole) / (far - near)
    return Feature("squashed", scaled.column, (median, low, high, pole, -size * (near - pole), size))
