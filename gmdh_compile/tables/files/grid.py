"""What text files and worksheets share: a header somewhere near the top, blank rows, and rows of totals."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import PADDING
from gmdh_compile.tables import arrow
from gmdh_compile.tables.arrow import Array, pc
from gmdh_compile.tables.cells import MARK_SAMPLE_ROWS, text_marks
from gmdh_compile.tables.chunks import Chunk, Origin
from gmdh_compile.tables.files.header import Row, find_header
from gmdh_compile.tables.files.source import Source
from gmdh_compile.tables.files.totals import Marks, count_data_rows, find_subtotal
from gmdh_compile.tables.limits import MAX_COLUMNS
from gmdh_compile.tables.numerals import trimmed, unclear_points
from gmdh_compile.tables.wording import counted, quoted


class Piece(NamedTuple):
    """Rows below the header, as a column of strings for each of the grid's columns."""

    columns: Sequence[Array]
    rows: Ints  # as a spreadsheet numbers them

    def take(self, positions: Ints) -> "Piece":
        chosen = arrow.from_numpy(positions)
        return Piece([column.take(chosen) for column in self.columns], self.rows[positions])


class GridSource(Source):
    decimal: str | None = None
    comma_is_likely = False

    @abstractmethod
    def pieces(self) -> Iterator[Piece]: ...

    def lay_out(self, head: Sequence[Row], header_row: int | None) -> None:
        """Find the header and the columns in the first rows."""
        if not any(map(_extent, head)):
            raise InputError(f"{self.label} is empty")
        self.header_row = find_header(head) + 1 if header_row is None else header_row
        if self.header_row > len(head):
            raise InputError(f"--header-row is {header_row}, but {self.label} has {counted(len(head), 'row')}")
        if header_row is None and any(map(_extent, head[: self.header_row - 1])):
            self.notes["header"] = f"Took row {self.header_row} of {self.label} as the header (--header-row overrules)."
        body = head[self.header_row :]
        header = [cell.strip(PADDING) for cell in head[self.header_row - 1]] if self.header_row else []
        # Cells beyond a shorter header are usually a stray delimiter, so only a grid without one takes its rows' width.
        self.width = len(header) if self.header_row else max(map(_extent, body))
        holding = {k for row in body for k in range(min(len(row), self.width)) if row[k].strip(PADDING)}
        unnamed = "column {}" if self.header_row else "x{}"
        header += [""] * (self.width - len(header))
        self.positions = [k for k in range(self.width) if header[k] or k in holding or not self.header_row]
        self.names = [header[k] or unnamed.format(k + 1) for k in self.positions]
        if not self.names:
            raise InputError(f"row {self.header_row} of {self.label} has no column names: check --header-row")
        if len(self.names) > MAX_COLUMNS:
            raise InputError(f"{self.label} has {len(self.names):,} columns; the limit is {MAX_COLUMNS:,}")

    def piece_of(self, rows: Iterable[Row], first: int) -> Piece:
        """Rows that may be of uneven length, the first of which has the number `first`."""
        even, needed = [], self.positions[-1] + 1
        for number, row in enumerate(rows, first):
            if len(row) != self.width:
                extent = _extent(row)
                if extent == 1 and row[0].startswith("#"):
                    row, extent = [], 0
                if extent > self.width or (extent and len(row) < needed):
                    cells = counted(extent if extent > self.width else len(row), "cell")
                    raise InputError(
                        f"row {number} of {self.label} has {cells}, but the header has {needed}: "
                        f"correct or delete the row{self.advice}"
                    )
                row = [*row[: self.width], *[""] * (self.width - len(row))]
            even.append(row)
        columns = [arrow.from_words([row[k] for row in even]) for k in range(self.width)]
        return Piece(columns, np.arange(first, first + len(even)))

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        position_of = dict(zip(self.names, self.positions, strict=True))
        start, marks = 0, None
        with self.reading():
            for whole in self.pieces():
                piece = _without_blank_rows(whole)
                if not len(piece.rows):
                    continue
                # Blank rows below the last row of data shift nothing, so they need no word.
                if blanks := int(piece.rows[-1]) - self.header_row - start - len(piece.rows):
                    self.notes["blank"] = f"Skipped {counted(blanks, 'blank row')} in {self.label}."
                if marks is None:
                    everything = {name: piece.columns[k] for name, k in position_of.items()}
                    marks = text_marks(everything, self.decimal, self.comma_is_likely)
                    self._refuse_unclear_points(everything, names)
                piece = self._without_totals(
                    piece, {position_of[name]: mark for name, mark in marks.items()}, not start
                )
                columns = {name: piece.columns[position_of[name]] for name in names}
                yield Chunk(start, len(piece.rows), columns, Origin(self.label, piece.rows), marks)
                start += len(piece.rows)

    def _refuse_unclear_points(self, columns: dict[str, Array], names: Sequence[str]) -> None:
        if self.decimal or not self.comma_is_likely:
            return
        unclear = unclear_points({name: column[:MARK_SAMPLE_ROWS] for name, column in columns.items()})
        if name := next((name for name in names if name in unclear), None):
            raise InputError(
                f"in {self.label}, {quoted(unclear[name])} in the column {quoted(name)} could be read two ways: "
                "say --decimal ',' if the point separates thousands, or --decimal '.' if not"
            )

    def _without_totals(self, piece: Piece, marks: Marks, from_start: bool) -> Piece:
        if from_start and (subtotal := find_subtotal(piece.columns, marks)):
            raise InputError(f"row {piece.rows[subtotal]} of {self.label} is a subtotal: delete the rows of subtotals")
        end = count_data_rows(piece.columns, marks, from_start)
        if end == len(piece.rows):
            return piece
        first, last = piece.rows[end], piece.rows[-1]
        rows = (
            f"row {first} of {self.label}, which holds"
            if first == last
            else f"rows {first} to {last} of {self.label}, which hold"
        )
        self.notes["totals"] = f"Skipped {rows} totals."
        return piece.take(np.arange(end))


def _extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((k for k in range(len(row), 0, -1) if row[k - 1].strip(PADDING)), 0)


def _without_blank_rows(piece: Piece) -> Piece:
    blank = np.arange(len(piece.rows))
    for column in piece.columns:
        cells = column if len(blank) == len(column) else column.take(arrow.from_numpy(blank))
        blank = blank[arrow.to_ints(pc.binary_length(trimmed(cells)), null=0) == 0]
        if not len(blank):
            return piece
    return piece.take(np.delete(np.arange(len(piece.rows)), blank))
