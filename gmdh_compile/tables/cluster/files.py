"""Files as a table that the workers read for themselves, with the same reader and into the same blocks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import dask
from distributed import Client

from gmdh_compile import __version__
from gmdh_compile.errors import InputError
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.tables.chunks import Chunk
from gmdh_compile.tables.cluster.blocks import ClusterBlocks, Group, task
from gmdh_compile.tables.files.parquet import ParquetSource
from gmdh_compile.tables.files.source import Source
from gmdh_compile.tables.limits import MEMORY_BYTES
from gmdh_compile.tables.opening import FileTable, open_table
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.table import Kind, Table

CONNECT_SECONDS = 10


@contextmanager
def open_on_cluster(source: str | Path, options: ReadOptions | None, scheduler: str) -> Iterator[Table]:
    """A file or a folder, which this machine and every worker must find at the same path."""
    path = Path(source).absolute()
    if str(source) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
        raise InputError("the workers of a cluster cannot read a pipe: give a file or a folder")
    local = open_table(path, options)
    assert isinstance(local, FileTable)
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {str(error).splitlines()[0]}") from None
    with client:
        _check_workers(client)
        yield _ClusterFiles(local.sources, path)


def _check_workers(client: Client) -> None:
    for worker, found in client.run(version, "gmdh-compile", on_error="return").items():
        if found != __version__:
            has = "none" if isinstance(found, PackageNotFoundError) else found
            raise InputError(f"every worker needs gmdh-compile {__version__}, and {worker} has {has}")


class _Share(Source):
    """What one task reads of a file: some runs of its row groups, or with None all of it."""

    def __init__(self, whole: Source, table_size: int, runs: Sequence[range] | None) -> None:
        super().__init__(whole.path, whole.label)
        # How a file is cut into blocks depends on the size of the whole table.
        self.names, self.notes, self.size = whole.names, whole.notes, table_size
        self._whole, self._runs = whole, runs

    def chunks(self, names: Sequence[str]) -> Iterator[Chunk]:
        if self._runs is None:
            yield from self._whole.chunks(names)
        elif self._runs and isinstance(self._whole, ParquetSource):
            yield from self._whole.chunks(names, self._runs)


@dataclass(frozen=True)
class _Reading:
    """The chunks of one share, with rows numbered from `start`."""

    sources: tuple[Source, Source]
    root: Path
    names: Sequence[str]
    start: int = 0

    def __iter__(self) -> Iterator[Chunk]:
        chunks = FileTable(self.sources, self.root).chunks(self.names, 1)
        placed = chunks.gather(lambda chunk: replace(chunk, start=self.start + chunk.start))
        return (chunk for chunk in placed if chunk.n_rows)

    def count(self) -> tuple[int, int, dict[str, str]]:
        """Its rows and its blocks, and what the reader had to say."""
        lengths = [chunk.n_rows for chunk in self]
        return sum(lengths), len(lengths), self.sources[-1].notes


class _ClusterFiles(FileTable):
    def __init__(self, sources: Sequence[Source], root: Path) -> None:
        super().__init__(sources, root)
        self._root, size = root, sum(source.size for source in sources)
        # Every file's columns are matched with those of the first, so an empty share of that one leads each reading.
        self._leader = _Share(sources[0], 0, ())
        self._shares: list[_Share] = []
        for source in sources:
            if isinstance(source, ParquetSource) and size > MEMORY_BYTES:
                self._shares += [_Share(source, size, [run]) for run in source.runs]
            else:
                self._shares.append(_Share(source, size, None))
        self._groups: dict[tuple[str, ...], list[Group]] = {}

    def expect_passes(self, kinds: Mapping[str, Kind], jobs: int) -> None:
        """A local copy would bring the rows to this machine."""

    def chunks(self, names: Sequence[str], jobs: int) -> Blocks[Chunk]:
        if tuple(names) not in self._groups:
            self._groups[tuple(names)] = list(self._numbered(names))
        groups = self._groups[tuple(names)]
        return ClusterBlocks(groups) if groups else super().chunks(names, jobs)

    def _numbered(self, names: Sequence[str]) -> Iterator[Group]:
        """One pass tells each share the numbers of its first row and block."""
        readings = [_Reading((self._leader, share), self._root, names) for share in self._shares]
        counts = dask.compute(*(task(reading.count) for reading in readings))
        start = first_block = 0
        for reading, (rows, blocks, notes) in zip(readings, counts, strict=True):
            reading.sources[-1].notes.update(notes)
            if rows:
                yield Group(task(partial(replace, reading, start=start)), first_block, 8 * len(names) * rows)
            start, first_block = start + rows, first_block + blocks
