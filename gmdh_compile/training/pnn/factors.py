"""What monomials are made of: number columns in their own units, and indicators of gaps and categories."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import CategoryColumn, Column, NumberColumn
from gmdh_compile.network.graph import Feature

MAX_INDICATORS = 64
# An indicator of fewer rows would only memorise them.
MIN_INDICATED_ROWS = 2
# The powers of a column whose mean is this many standard deviations from zero are too alike to tell apart.
SHIFT_RATIO = 50
# Inputs are clamped a million times beyond their range, or nearer if a term would otherwise overflow a float32.
MAX_REACH_DIGITS, TERM_DIGITS = 6, 28


def choose_factors(columns: Sequence[Column], x: Floats) -> tuple[Feature, ...]:
    """Numbers are clamped to their range for now, so that an infinity cannot spoil the fit."""
    factors: list[Feature] = []
    for index, (column, values) in enumerate(zip(columns, x, strict=True)):
        if isinstance(column, NumberColumn):
            factors += _number_factors(index, column, values)
        else:
            factors += _indicators(index, column, values)
    return tuple(factors)


def _number_factors(index: int, column: NumberColumn, values: Floats) -> Iterator[Feature]:
    known = values[np.isfinite(values)]
    if len(known) and known.min() < known.max():
        size = np.abs(known).max()
        mean, deviation = float((known / size).mean() * size), float((known / size).std() * size)
        shift = round(mean, -math.floor(math.log10(deviation))) if abs(mean) > SHIFT_RATIO * deviation > 0 else 0.0
        # Scaling by a power of two is exact, so the polynomial in the user's units has the same digits.
        octaves = math.ceil(math.log2(max(column.high - shift, shift - column.low)))
        fill = float(np.quantile(known, 0.5, method="lower"))
        yield Feature("scaled", index, (fill, column.low, column.high, shift, 2.0 ** -max(octaves, -1000)))
    if MIN_INDICATED_ROWS <= np.isnan(values).sum() < len(values):
        yield Feature("gap", index)


def _indicators(index: int, column: CategoryColumn, values: Floats) -> Iterator[Feature]:
    counts = np.bincount(values.astype(np.intp), minlength=column.missing_code)
    for code in np.sort(np.argsort(-counts, kind="stable")[:MAX_INDICATORS]):
        if MIN_INDICATED_ROWS <= counts[code] < len(values):
            yield Feature("level", index, (float(code),))


def widened(factor: Feature, power: int) -> Feature:
    """The factor with bounds so wide that a polynomial of this power extrapolates, yet cannot overflow."""
    if factor.encoding != "scaled":
        return factor
    fill, _, _, shift, scale = factor.params
    digits = math.ceil(-math.log10(scale)) + min(TERM_DIGITS // power - 1, MAX_REACH_DIGITS)
    reach = float(f"1e{digits}")
    return replace(factor, params=(fill, shift - reach, shift + reach, shift, scale))
