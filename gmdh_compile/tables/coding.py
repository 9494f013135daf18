"""From cells to the values that a network reads: numbers, and codes for categories."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import (
    PADDING,
    Column,
    NumberColumn,
    NumberTarget,
    NumericCategories,
    Target,
    TextCategories,
)
from gmdh_compile.tables.names import fold
from gmdh_compile.tables.table import Block, Cells, Kind, Text

# For each column, the new spellings that were met and the category that each was read as.
Respellings = dict[str, dict[str, str]]


def kind_of(column: Column) -> Kind:
    if isinstance(column, TextCategories):
        return "text"
    return "boolean" if isinstance(column, NumberColumn) and column.boolean else "number"


def code_cells(column: Column, cells: Cells) -> Floats:
    if isinstance(cells, Text):
        assert isinstance(column, TextCategories)
        codes, missing = _codes(column), len(column.levels)
        by_word = [codes.get(word, missing + 1) if word.strip(PADDING) else missing for word in cells.words]
        return np.array(by_word, float)[cells.positions]
    if isinstance(column, NumericCategories):
        levels = np.array(column.levels)
        nearest = np.searchsorted(levels, cells).clip(max=len(levels) - 1)
        other = np.where(np.isnan(cells), len(levels), len(levels) + 1)
        return np.where(levels[nearest] == cells, nearest, other).astype(float)
    return cells


def code_block(columns: Sequence[Column], block: Block) -> Floats:
    """Column values [columns, rows], with categories matched exactly, as generated code matches them."""
    if all(isinstance(column, NumberColumn) for column in columns):
        return block.stack([column.name for column in columns])
    x = np.empty((len(columns), block.n_rows))
    for row, column in zip(x, columns, strict=True):
        row[:] = code_cells(column, block.cells[column.name])
    return x


def respell(columns: Sequence[Column], block: Block) -> tuple[Block, Respellings]:
    """Replace each new spelling that differs from one category only in letter case or padding."""
    cells, changes = {}, {}
    for column in columns:
        if isinstance(column, TextCategories) and isinstance(text := block.cells[column.name], Text):
            respelled, changed = _respelled(column, text)
            if changed:
                cells[column.name], changes[column.name] = respelled, changed
    return (replace(block, cells={**block.cells, **cells}) if cells else block), changes


def _respelled(column: TextCategories, text: Text) -> tuple[Text, dict[str, str]]:
    codes = _codes(column)
    new = (word for word in text.words if word and word not in codes)
    changed = {word: known for word in new if (known := _by_fold(column).get(fold(word)))}
    return Text(text.positions, [changed.get(word, word) for word in text.words]) if changed else text, changed


@lru_cache(256)
def _codes(column: TextCategories) -> dict[str, int]:
    return column.codes


@lru_cache(256)
def _by_fold(column: TextCategories) -> dict[str, str | None]:
    """The category for each folded spelling, or None where there are several."""
    found: dict[str, str | None] = {}
    for spellings in column.levels:
        for key in set(map(fold, spellings)):
            found[key] = None if key in found else spellings[0]
    return found


def target_kind(target: Target) -> Kind:
    if isinstance(target, NumberTarget):
        return "number"
    first = target.labels[0]
    return "text" if isinstance(first, str) else "boolean" if isinstance(first, bool) else "number"


def code_target(target: Target, cells: Cells) -> Floats:
    """The number, or the class's position. NaN stands for a missing value or an unknown label."""
    if isinstance(target, NumberTarget):
        assert not isinstance(cells, Text)
        return cells
    column: Column
    if isinstance(cells, Text):
        column = TextCategories(target.name, tuple((str(label),) for label in target.labels))
        cells = _respelled(column, cells)[0]
    else:
        column = NumericCategories(target.name, tuple(map(float, target.labels)))
    codes = code_cells(column, cells)
    return np.where(codes < len(target.labels), codes, np.nan)
