"""From cells to the values that a network reads: numbers, and codes for categories."""

from collections.abc import Sequence

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import PADDING, Column, NumberColumn, NumericCategories, TextCategories
from gmdh_compile.tables.table import Block, Cells, Kind, Text


def kind_of(column: Column) -> Kind:
    if isinstance(column, TextCategories):
        return "text"
    return "boolean" if isinstance(column, NumberColumn) and column.boolean else "number"


def code_cells(column: Column, cells: Cells) -> Floats:
    if isinstance(cells, Text):
        assert isinstance(column, TextCategories)
        codes, missing, unseen = column.codes, column.missing_code, column.unseen_code
        by_word = [codes.get(word, unseen) if word.strip(PADDING) else missing for word in cells.words]
        return np.array(by_word, float)[cells.positions]
    if isinstance(column, NumericCategories):
        levels = np.array(column.levels)
        nearest = np.searchsorted(levels, cells).clip(max=len(levels) - 1)
        other = np.where(np.isnan(cells), column.missing_code, column.unseen_code)
        return np.where(levels[nearest] == cells, nearest, other).astype(float)
    return cells


def code_block(columns: Sequence[Column], block: Block) -> Floats:
    """Column values [columns, rows], with categories matched exactly, as generated code matches them."""
    x = np.empty((len(columns), block.n_rows))
    for row, column in zip(x, columns, strict=True):
        row[:] = code_cells(column, block.cells[column.name])
    return x
