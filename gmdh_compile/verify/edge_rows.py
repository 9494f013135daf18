"""Rows that a user's table rarely holds, and on which generated code is most likely to go wrong."""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gmdh_compile.network.columns import PADDING, Column, NumberColumn, TextCategories
from gmdh_compile.tables.table import Block, Cells, Text

FAR_VALUES = (math.inf, -math.inf, sys.float_info.max, -sys.float_info.max, 1e30, -1e30)
TINY_VALUES = (0.0, math.ulp(0), -1e-300)
# Blanks, words that mean missing only in a number column, and text that careless quoting would break.
ODD_WORDS = ("", " ", PADDING, "NA", "null", "0", "never seen", 'it\'s "new" \\ é 語')
# Up to here each edge value has a row to itself. A wider model has several in a row.
SINGLE_ROWS = 400
COMBINED_ROWS = 16


def edge_values(column: Column) -> list[float] | list[str]:
    if isinstance(column, TextCategories):
        word = next(iter(column.codes), "")
        return [*ODD_WORDS, word.swapcase(), f"{word} ", f" {word}", word[:-1], *column.codes]
    if isinstance(column, NumberColumn):
        if column.boolean:
            return [math.nan, 0.0, 1.0]
        low, high = column.low, column.high
        just_beyond = math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        beyond = low - (high - low) / 10, high + (high - low) / 10
        return [math.nan, *FAR_VALUES, *TINY_VALUES, low, high, *just_beyond, *beyond]
    between = [(a + b) / 2 for a, b in pairwise(column.levels[:3])]
    return [math.nan, *FAR_VALUES, 0.0, *between, *column.levels]


def with_edge_rows(columns: Sequence[Column], rows: Block) -> Block:
    """The rows, then copies of them with one edge value put in, then rows made of edge values alone."""
    edges = [edge_values(column) for column in columns]
    counts = [len(values) for values in edges]
    singles = max(min(sum(counts), SINGLE_ROWS), *counts)
    copied = np.arange(rows.n_rows + singles + COMBINED_ROWS) % rows.n_rows
    cells: dict[str, Cells] = {}
    first = 0
    for column, values in zip(columns, edges, strict=True):
        own_rows = (first + np.arange(len(values))) % singles
        where = rows.n_rows + np.r_[own_rows, singles : singles + COMBINED_ROWS]
        which = np.r_[: len(values), :COMBINED_ROWS] % len(values)
        first += len(values)
        changed = rows.cells[column.name][copied]
        if isinstance(changed, Text):
            changed.positions[where] = len(changed.words) + which
            changed = Text(changed.positions, [*changed.words, *map(str, values)])
        else:
            changed[where] = np.array(values)[which]
        cells[column.name] = changed
    return Block(0, len(copied), cells)
