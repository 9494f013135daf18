"""One sheet of an Excel workbook."""

from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from gmdh_compile.errors import InputError
from gmdh_compile.tables.files.grid import GridSource, Piece
from gmdh_compile.tables.files.header import HEAD_ROWS
from gmdh_compile.tables.limits import MAX_SHEET_CELLS
from gmdh_compile.tables.names import alike
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.wording import listed, quoted


class WorkbookSource(GridSource):
    advice = " (if the sheet is misread, set --sheet or --header-row)"

    def __init__(self, path: Path, label: str, options: ReadOptions) -> None:
        super().__init__(path, label)
        self.decimal = options.decimal or "."
        try:
            with self.reading(), path.open("rb") as file:
                sheet = self._choose_sheet(CalamineWorkbook.from_filelike(file), options.sheet)
        except CalamineError as error:
            reason = " ".join(str(error).split())
            raise InputError(f"cannot read {label} as a workbook ({reason}); unpack it if it is an archive") from None
        rows = self._rows(sheet, self.decimal)
        self.lay_out(rows[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
        self._piece = self.piece_of(rows[self.header_row :], self.header_row + 1)
        # The whole sheet is in memory already.
        self.size = 0

    def _choose_sheet(self, book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is not None:
            names = alike(wanted, [sheet.name for sheet in sheets])
            if not names:
                raise InputError(f"{self.label} has no sheet {quoted(wanted)}; it has {listed(book.sheet_names)}")
            return book.get_sheet_by_name(names[0], load_merged_cells=True)
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        filled = [sheet for name in visible if (sheet := book.get_sheet_by_name(name, load_merged_cells=True)).height]
        if not filled:
            raise InputError(f"{self.label} is empty")
        # A cover sheet with a few lines of text is no rival for a table.
        tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled[:1]
        if len(tables) > 1:
            names = [sheet.name for sheet in tables]
            raise InputError(f"{self.label} has tables on the sheets {listed(names)}: choose one with --sheet")
        if len(filled) > 1:
            self.notes["sheet"] = f"Read the sheet {quoted(tables[0].name)} of {self.label} (--sheet overrules)."
        return tables[0]

    def _rows(self, sheet: CalamineSheet, decimal: str) -> list[list[str]]:
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > MAX_SHEET_CELLS:
            raise InputError(f"{self.label} spans more than the limit of {MAX_SHEET_CELLS:,} cells: save it as CSV")
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[_spelled(cell, decimal) for cell in row] for row in cells]
        # A cell merged downwards holds its value for each of its rows.
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right <= last_column:
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        return rows

    def pieces(self) -> Iterator[Piece]:
        yield self._piece


def _spelled(cell: object, decimal: str) -> str:
    """A workbook's column may mix types, so all of its cells are read as those of a text file are."""
    if isinstance(cell, CellError):
        return cell.value
    return repr(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)
