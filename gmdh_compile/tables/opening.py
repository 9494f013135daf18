"""Files, folders of them and standard input as tables."""

import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from gmdh_compile.errors import InputError
from gmdh_compile.tables import arrow
from gmdh_compile.tables.blocks import Blocks, LocalBlocks
from gmdh_compile.tables.cells import Kind
from gmdh_compile.tables.chunks import Block, Chunk, Origin
from gmdh_compile.tables.files.source import Source
from gmdh_compile.tables.files.spool import Spool
from gmdh_compile.tables.frames import remembered
from gmdh_compile.tables.limits import MEMORY_BYTES
from gmdh_compile.tables.names import match_names
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.table import Table

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".parq", ".pq")
# How Hive and Spark name the folder of a missing value.
NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def open_table(source: str | Path, options: ReadOptions | None = None) -> Table:
    """A file, a folder of files with the same columns, or "-" for standard input."""
    options, path = options or ReadOptions(), Path(source)
    if str(source) == "-":
        return _spooled(sys.stdin.buffer, "standard input", options)
    try:
        if not stat.S_ISREG(path.stat().st_mode) and not path.is_dir():
            with path.open("rb") as pipe:
                return _spooled(pipe, str(source), options)
        return FileTable([open_source(file, options) for file in list_files(path)], path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename or source}: {error.strerror}") from None


def list_files(source: str | Path) -> list[Path]:
    path = Path(source)
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.name.lower().endswith(SUFFIXES) and file.is_file())
    # Spark and others keep their bookkeeping under such names.
    files = [file for file in found if not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)]
    if not files:
        raise InputError(f"the folder {source} has no CSV, TSV or Parquet files")
    return sorted(files)


def open_source(path: Path, options: ReadOptions, label: str | None = None) -> Source:
    """The first bytes tell the format. Each reader is imported only when it is needed."""
    label = label or str(path)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from gmdh_compile.tables.files.workbook import WorkbookSource

        return WorkbookSource(path, label, options)
    if options.sheet is not None:
        raise InputError(f"--sheet is for workbooks, and {label} is not one")
    if magic == b"PAR1" and not path.name.lower().endswith((".csv", ".tsv")):
        from gmdh_compile.tables.files.parquet import ParquetSource

        return ParquetSource(path, label, options)
    from gmdh_compile.tables.files.delimited import DelimitedSource

    return DelimitedSource(path, label, options, gzipped=magic.startswith(b"\x1f\x8b"))


def _spooled(stream: IO[bytes], label: str, options: ReadOptions) -> Table:
    """A pipe can be read only once, so it is copied to a private file that lasts as long as the table."""
    folder = tempfile.TemporaryDirectory(prefix="gmdh-compile-")
    path = Path(folder.name, "input")
    try:
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        table = FileTable([open_source(path, options, label)], path)
    except BaseException:
        folder.cleanup()
        raise
    weakref.finalize(table, folder.cleanup)
    return table


class FileTable(Table):
    """Files one after another. Folders named key=value between `root` and a file add a column to it."""

    def __init__(self, sources: Sequence[Source], root: Path) -> None:
        self.sources, self.advice = sources, sources[0].advice
        self._partitions = [_partitions(source, root) for source in sources]
        self._in_memory = sum(source.size for source in sources) <= MEMORY_BYTES
        self._remembered: dict[tuple[str, ...], list[Chunk]] = {}
        self._spool: Spool | None = None

    @property
    def names(self) -> Sequence[str]:
        return [*self.sources[0].names, *self._partitions[0]]

    @property
    def notes(self) -> Sequence[str]:
        notes = [note for source in self.sources for note in source.notes.values()]
        return notes if len(notes) <= 8 else [*notes[:7], f"There are {len(notes) - 7:,} more such notes on the files."]

    def stored_kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        first = self.sources[0].stored_kinds
        known = (name for name in names if name in first)
        return {
            name: first[name] for name in known if all(s.stored_kinds.get(name) == first[name] for s in self.sources)
        }

    def declared_categorical(self, names: Sequence[str]) -> set[str]:
        return self.sources[0].categorical.intersection(names)

    def chunks(self, names: Sequence[str], jobs: int) -> Blocks[Chunk]:
        if not self._in_memory:
            return LocalBlocks(partial(self._stream, names), lambda chunk: chunk, jobs, in_memory=False)
        wanted = set(names)
        held = next((held for held in self._remembered if wanted.issubset(held)), tuple(names))
        if held not in self._remembered:
            self._remembered[held] = list(self._stream(names))
        narrowed = (replace(c, columns={name: c.columns[name] for name in names}) for c in self._remembered[held])
        return remembered([part for chunk in narrowed for part in chunk.split()], jobs)

    def expect_passes(self, kinds: Mapping[str, Kind], jobs: int) -> None:
        is_slow = not self._in_memory and any(source.is_text for source in self.sources)
        if is_slow and not (self._spool and self._spool.holds(kinds)):
            # Without room for the copy, passes are only slower.
            with suppress(OSError):
                self._spool = Spool(kinds, super().read(kinds, jobs).gather(lambda block: block))

    def read(self, kinds: Mapping[str, Kind], jobs: int) -> Blocks[Block]:
        return self._spool.read(kinds, jobs) if self._spool and self._spool.holds(kinds) else super().read(kinds, jobs)

    def _stream(self, names: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for source, partitions in zip(self.sources, self._partitions, strict=True):
            try:
                spellings = match_names(names, [*source.names, *partitions])
            except InputError as error:
                raise InputError(f"{source.label} differs from {self.sources[0].label}: {error}") from None
            chunks = source.chunks([own for own in spellings.values() if own not in partitions])
            for chunk in _joined(list(chunks)) if self._in_memory else chunks:
                columns = {key: pa.repeat(arrow.word(value), chunk.n_rows) for key, value in partitions.items()}
                columns |= chunk.columns
                marks = {name: chunk.marks.get(own, ".") for name, own in spellings.items()}
                yield Chunk(
                    start, chunk.n_rows, {name: columns[spellings[name]] for name in names}, chunk.origin, marks
                )
                start += chunk.n_rows
        if not start:
            yield Chunk(0, 0, dict.fromkeys(names, arrow.from_words([])))


def _partitions(source: Source, root: Path) -> dict[str, str]:
    pairs = (map(unquote, part.split("=", 1)) for part in source.path.relative_to(root).parts[:-1] if "=" in part)
    return {key: "" if value == NO_PARTITION else value for key, value in pairs if key not in source.names}


def _joined(chunks: Sequence[Chunk]) -> Sequence[Chunk]:
    """One chunk for a whole file, so that its blocks do not depend on how it was saved."""
    if len(chunks) <= 1:
        return chunks
    first = chunks[0]
    columns = {name: pa.concat_arrays([chunk.columns[name] for chunk in chunks]) for name in first.columns}
    rows = np.concatenate([np.asarray(chunk.origin.rows) for chunk in chunks])
    return [Chunk(0, len(rows), columns, Origin(first.origin.file, rows), first.marks)]
