"""Runs of rows: a chunk as its source stores it, and a block once its cells have been read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.errors import InputError
from gmdh_compile.tables.cells import Cells, Kind, Raw, Text, as_numbers, as_strings, as_text, stored_kind
from gmdh_compile.tables.numerals import why_not_a_number
from gmdh_compile.tables.wording import quoted

# A block's numbers should fit a core's cache, yet have enough rows to be worth a visit.
BLOCK_CELLS = 250_000
MIN_BLOCK_ROWS, MAX_BLOCK_ROWS = 512, 16_384


@dataclass(frozen=True)
class Origin:
    """Where the user will find some rows: a file and their numbers in it. Without a file they are a frame's."""

    file: str = ""
    rows: Ints | range | None = None

    def __getitem__(self, rows: slice) -> Origin:
        return self if self.rows is None else Origin(self.file, self.rows[rows])

    def locate(self, start: int, position: int) -> str:
        if self.rows is None:
            return f"row {start + position} (counting from 0)"
        return f"row {self.rows[position]} of {self.file}"


@dataclass(frozen=True, eq=False)
class Matrix(Mapping[str, Any]):
    """Named columns, most of which are rows of one array [columns, rows], so that they can be handled together."""

    values_by_column: Any
    index: Mapping[str, int]
    others: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.others[name] if name in self.others else np.asarray(self.values_by_column[self.index[name]])

    def __iter__(self) -> Iterator[str]:
        return iter([*self.index, *self.others])

    def __len__(self) -> int:
        return len(self.index) + len(self.others)


@dataclass(frozen=True)
class Block:
    """Consecutive rows. `start` is the first one's number in the whole table, counted from 0."""

    start: int
    n_rows: int
    cells: Mapping[str, Cells]
    origin: Origin = Origin()

    @property
    def row_numbers(self) -> Ints:
        return np.arange(self.start, self.start + self.n_rows)

    def numbers(self, name: str) -> Floats:
        cells = self.cells[name]
        assert not isinstance(cells, Text)
        return cells

    def stack(self, names: Sequence[str]) -> Floats:
        """A new array [columns, rows] of number columns."""
        cells = self.cells
        if isinstance(cells, Matrix) and all(name in cells.index for name in names):
            values, positions = cells.values_by_column, [cells.index[name] for name in names]
            return np.array(values if positions == list(range(len(values))) else values[positions], order="C")
        return np.array([cells[name] for name in names], float).reshape(len(names), self.n_rows)

    def error(self, position: int, name: str, problem: str) -> InputError:
        return InputError(f"{self.origin.locate(self.start, position)}, column {name!r}: {problem}")


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows before their cells are read. `marks` are the decimal marks of columns that hold text."""

    start: int
    n_rows: int
    columns: Mapping[str, Raw]
    origin: Origin = Origin()
    marks: Mapping[str, str | None] = field(default_factory=dict)

    def split(self) -> list[Chunk]:
        edges = block_edges(self.n_rows, len(self.columns))
        return [self] if len(edges) == 2 else [self.part(slice(*pair)) for pair in pairwise(edges)]

    def part(self, rows: slice) -> Chunk:
        whole = self.columns
        columns: Mapping[str, Raw]
        columns = {name: raw[rows] for name, raw in (whole.others if isinstance(whole, Matrix) else whole).items()}
        if isinstance(whole, Matrix):
            columns = Matrix(whole.values_by_column[:, rows], whole.index, columns)
        start, n_rows = self.start + rows.start, rows.stop - rows.start
        return replace(self, start=start, n_rows=n_rows, columns=columns, origin=self.origin[rows])

    def read(self, kinds: Mapping[str, Kind], spellings: Mapping[str, str]) -> Block:
        """Each wanted column as its kind. `spellings` gives the chunk's own name for it."""
        columns, index = self.columns, {}
        if isinstance(columns, Matrix) and columns.values_by_column.dtype == float:
            numbers = (name for name, kind in kinds.items() if kind == "number" and spellings[name] in columns.index)
            index = {name: columns.index[spellings[name]] for name in numbers}
        cells: Mapping[str, Cells]
        cells = {name: self._cells(spellings[name], kind) for name, kind in kinds.items() if name not in index}
        if isinstance(columns, Matrix):
            cells = Matrix(columns.values_by_column, index, cells)
        return Block(self.start, self.n_rows, cells, self.origin)

    def _cells(self, name: str, kind: Kind) -> Cells:
        raw, mark = self.columns[name], self.marks.get(name, ".")
        if kind in ("text", "date"):
            return as_text(raw)
        values, stray = as_numbers(raw, mark, kind == "boolean")
        if stray is None:
            return values
        cell = as_strings(raw)[stray].as_py()
        problem = "is not true or false" if kind == "boolean" else why_not_a_number(cell, mark)
        problem = "is a date or a time, not a number" if stored_kind(raw) == "date" else problem
        raise Block(self.start, self.n_rows, {}, self.origin).error(stray, name, f"{quoted(cell)} {problem}")


def block_rows(n_columns: int) -> int:
    return min(max(BLOCK_CELLS // max(n_columns, 1), MIN_BLOCK_ROWS), MAX_BLOCK_ROWS)


def block_edges(n_rows: int, n_columns: int) -> list[int]:
    """Blocks of nearly equal size. They depend on the shape alone, so the same table always gives the same sums."""
    count = ceil(n_rows / block_rows(n_columns))
    count = 1 if count <= 1 else count + count % 2
    return [n_rows * k // count for k in range(count + 1)]
