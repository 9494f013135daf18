"""CSV, TSV and their kin, plain or gzipped."""

import csv
import gzip
import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gmdh_compile.errors import InputError
from gmdh_compile.tables import arrow
from gmdh_compile.tables.files.grid import GridSource, Piece
from gmdh_compile.tables.files.header import HEAD_ROWS
from gmdh_compile.tables.limits import MAX_ROW_CHARACTERS
from gmdh_compile.tables.options import ReadOptions

# Most UTF-8 is also valid as the last of these, so the order matters.
ENCODINGS = {"utf_8": "utf-8", "cp1252": "cp1252"}
DELIMITERS = [",", ";", "\t", "|"]
PIECE_CHARACTERS = 2**21
SNIFF_CHARACTERS = 2**16


class DelimitedSource(GridSource):
    is_text = True
    advice = " (if the file is misread, set --delimiter or --header-row)"

    def __init__(self, path: Path, label: str, options: ReadOptions, gzipped: bool) -> None:
        super().__init__(path, label)
        self._gzipped, self.decimal = gzipped, options.decimal
        with self.reading():
            self.size = path.stat().st_size
            if gzipped:
                with path.open("rb") as file:
                    # The trailer gives the unpacked size, modulo 4 GB.
                    file.seek(-min(4, self.size), io.SEEK_END)
                    self.size = max(4 * self.size, int.from_bytes(file.read(), "little"))
            self._encoding = options.encoding or self._find_encoding()
            with self._open_text() as text:
                lines = list(islice(self._lines(text), HEAD_ROWS))
            if lines and "\0" in lines[0]:
                raise InputError(f"{label} is not CSV, Parquet or a workbook; if it is text, name its --encoding")
            self._delimiter = options.delimiter or _find_delimiter(lines)
            self.comma_is_likely = self._delimiter != ","
            # Some programs put a space after each delimiter, even before an opening quote.
            sample = "".join(lines)
            self._spaced = sample.count(f"{self._delimiter} ") > 0.9 * sample.count(self._delimiter)
            with self._open_text() as text:
                head = list(islice(self._rows(self._lines(text)), HEAD_ROWS + (options.header_row or 0)))
        if lines and lines[0].startswith("sep="):
            head[0] = []
        self.lay_out(head, options.header_row)

    def _open_bytes(self) -> Any:
        return gzip.open(self.path) if self._gzipped else self.path.open("rb")

    def _open_text(self) -> IO[str]:
        text = io.TextIOWrapper(self._open_bytes(), self._encoding, newline="")
        if text.read(1) != "\ufeff":
            text.seek(0)
        return text

    def _find_encoding(self) -> str:
        """Judged by the first stretch that is not plain ASCII, however late it comes."""
        with self._open_bytes() as file:
            sample = b""
            while sample.isascii():
                if not (sample := file.read(SNIFF_CHARACTERS)):
                    return "utf-8"
            sample += file.readline(SNIFF_CHARACTERS * 16)
        from charset_normalizer import from_bytes

        # The mark settles it, and any sample of UTF-16 might end within a character.
        if sample.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return "utf-16"
        matches = from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=1e9, preemptive_behaviour=False)
        possible = {name for match in matches for name in match.could_be_from_charset}
        encoding = next((codec for name, codec in ENCODINGS.items() if name in possible), "utf-8")
        if encoding == "cp1252":
            self.notes["encoding"] = f"Read {self.label} as Windows-1252 (--encoding overrules)."
        return encoding

    def _lines(self, text: IO[str]) -> Iterator[str]:
        while line := text.readline(MAX_ROW_CHARACTERS):
            if len(line) == MAX_ROW_CHARACTERS:
                raise InputError(f"{self.label} has a row longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
            yield line

    def _rows(self, lines: Iterator[str]) -> Iterator[list[str]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
        try:
            yield from csv.reader(lines, delimiter=self._delimiter, skipinitialspace=self._spaced)
        except csv.Error:
            raise InputError(f"{self.label} has a quote that is never closed") from None

    def pieces(self) -> Iterator[Piece]:
        with self._open_text() as text:
            lines = self._lines(text)
            first = 1 + sum(1 for _ in islice(self._rows(lines), self.header_row))
            while stretch := text.read(PIECE_CHARACTERS * (1 + self.width // 256)):
                piece = self._parse(self._to_end_of_row(stretch + next(lines, ""), lines, first), first)
                first += len(piece.rows)
                yield piece

    def _to_end_of_row(self, stretch: str, lines: Iterator[str], first: int) -> str:
        """Add lines for as long as the stretch ends inside a quoted cell."""
        if '"' not in stretch:
            return stretch
        starts = re.escape(self._delimiter) + r"\r\n" + " " * self._spaced
        # A quote opens a cell only at the cell's start. Elsewhere it is text, as in 5" pipe.
        closed = re.compile(rf'(?:[^"]*+(?:(?<=[^{starts}])"|"[^"]*+(?:""[^"]*+)*+"))*+[^"]*+')
        end = 0
        while (match := closed.match(stretch, end)) and (end := match.end()) < len(stretch):
            more = "".join(islice(lines, 1 + stretch.count("\n", end)))
            if not more or len(stretch) - end > MAX_ROW_CHARACTERS:
                row = first + sum(1 for _ in self._rows(io.StringIO(stretch[:end] + ".", newline=""))) - 1
                raise InputError(f"row {row} of {self.label} opens a quote that is never closed")
            stretch += more
        return stretch

    def _parse(self, stretch: str, first: int) -> Piece:
        """Arrow reads an even grid quickly. Anything else goes row by row, to be evened out or reported."""
        names, data = list(map(str, range(self.width))), stretch.encode()
        with suppress(pa.ArrowInvalid):
            if not (self._spaced and f'{self._delimiter} "' in stretch):
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(data),
                    pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                    pyarrow.csv.ParseOptions(
                        delimiter=self._delimiter, newlines_in_values=True, ignore_empty_lines=False
                    ),
                    pyarrow.csv.ConvertOptions(
                        check_utf8=False,
                        column_types=dict.fromkeys(names, arrow.STRING),
                        null_values=[""],
                        strings_can_be_null=True,
                    ),
                )
                return Piece(list(map(arrow.whole, table.columns)), np.arange(first, first + len(table)))
        return self.piece_of(self._rows(io.StringIO(stretch, newline="")), first)


def _find_delimiter(lines: list[str]) -> str:
    if hint := re.fullmatch(r"sep=([,;\t|])\s*", "".join(lines[:1])):
        return hint[1]
    sample = "".join(lines)[:SNIFF_CHARACTERS].replace("\0", "")
    present = [delimiter for delimiter in DELIMITERS if delimiter in sample]
    # CleverCSV takes a tenth of a second to import, and most files leave it nothing to choose between.
    if len(present) <= 1:
        return present[0] if present else ","
    from clevercsv import Detector

    dialect = Detector().detect(sample[: sample.rfind("\n") + 1] or sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else present[0]
