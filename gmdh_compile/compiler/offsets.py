"""Offsets for columns that 32 bits cannot resolve, such as timestamps. The caller subtracts them at full precision."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from gmdh_compile.network.columns import Column, NumberColumn, NumericCategories, TextCategories
from gmdh_compile.network.encodings import NUMBER_ENCODINGS, POSITION_PARAMS
from gmdh_compile.network.graph import Feature, Network

# Callers can forget an offset, so there is one only where values this many times their range waste ten bits,
WASTEFUL = 1024
# or where float32 skips whole numbers and an offset wins back at least three bits.
EXACT_INTEGERS, WORTHWHILE = 2**24, 8


def offset_for(low: float, high: float) -> float:
    """A round number near the middle of the range, or 0 if the range needs none."""
    size, width = max(abs(low), abs(high)), high - low
    if not width or size <= width * (WORTHWHILE if size > EXACT_INTEGERS else WASTEFUL):
        return 0.0
    return round(low + width / 2, -math.floor(math.log10(width)))


def extent(column: NumberColumn | NumericCategories) -> tuple[float, float]:
    return (column.low, column.high) if isinstance(column, NumberColumn) else (column.levels[0], column.levels[-1])


def offsets(network: Network) -> tuple[float, ...]:
    """One for each column."""
    return tuple(0.0 if isinstance(c, TextCategories) else offset_for(*extent(c)) for c in network.columns)


def shifted(network: Network, by: Sequence[float], answer: float = 0.0) -> Network:
    """The network that takes each column less its offset, and gives the same answer less `answer`."""

    def column(old: Column, offset: float) -> Column:
        if isinstance(old, NumberColumn):
            return replace(old, low=old.low - offset, high=old.high - offset)
        if isinstance(old, NumericCategories):
            return replace(old, levels=tuple(level - offset for level in old.levels))
        return old

    def feature(old: Feature) -> Feature:
        if old.encoding not in NUMBER_ENCODINGS:
            return old
        positions = tuple(value - by[old.column] for value in old.params[:POSITION_PARAMS])
        return replace(old, params=positions + old.params[POSITION_PARAMS:])

    columns = tuple(column(old, offset) for old, offset in zip(network.columns, by, strict=True))
    head = network.head
    bounds = head.bounds and (head.bounds[0] - answer, head.bounds[1] - answer)
    head = replace(head, biases=tuple(bias - answer for bias in head.biases), bounds=bounds)
    return replace(network, columns=columns, features=tuple(map(feature, network.features)), head=head)
