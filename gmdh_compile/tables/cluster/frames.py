"""A Dask DataFrame as a table.

Its rows are cut into the very blocks that the same table has in memory, whatever its partitions, so the sums and the
model are the same to the last bit. A block that runs past the end of a partition borrows the next one's first rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any

import dask
import pandas as pd

from gmdh_compile.errors import InputError
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.tables.cells import Kind
from gmdh_compile.tables.chunks import Chunk, block_edges
from gmdh_compile.tables.cluster.blocks import ClusterBlocks, Group, Held, task
from gmdh_compile.tables.frames import as_table, frame_chunk
from gmdh_compile.tables.table import Table

Marks = Mapping[str, str | None]


def dask_table(frame: Any, extra: Mapping[str, Any]) -> Table:
    """`extra` columns are Dask series or arrays, or are in memory. They are matched with the rows by position."""
    return _DaskTable(frame, {name: _as_frame(name, column) for name, column in extra.items()})


def _as_frame(name: str, column: Any) -> Any:
    import dask.dataframe as dd

    if not dask.is_dask_collection(column):
        column = dd.from_pandas(pd.Series(column).reset_index(drop=True), chunksize=2**20)
    elif not hasattr(column, "to_frame"):
        column = dd.from_dask_array(column)
    if column.ndim == 2 and len(column.columns) != 1:
        raise InputError(f"{name!r} must be one column, not {len(column.columns)}")
    return (column if column.ndim == 1 else column[column.columns[0]]).to_frame(name)


class _DaskTable(Table):
    def __init__(self, frame: Any, extra: Mapping[str, Any]) -> None:
        # An empty frame of the same types answers every question that needs no rows.
        empty = as_table(frame._meta)
        self.named = empty.named
        own = frame.rename(columns=dict(zip(frame.columns, empty.names, strict=True)))
        self._frames = [own[[name for name in empty.names if name not in extra]], *extra.values()]
        self._empty = as_table(pd.concat([part._meta.reset_index(drop=True) for part in self._frames], axis=1))

    @property
    def names(self) -> Sequence[str]:
        return self._empty.names

    def stored_kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        return self._empty.stored_kinds(names)

    def declared_categorical(self, names: Sequence[str]) -> set[str]:
        return self._empty.declared_categorical(names)

    @cached_property
    def _starts(self) -> list[list[int]]:
        """For each frame, the first row of each partition, and then the number of rows."""
        lengths = dask.compute(*([task(len, part) for part in _partitions(f, f.columns[:1])] for f in self._frames))
        starts = [list(accumulate(own, initial=0)) for own in lengths]
        for frame, own in zip(self._frames, starts, strict=True):
            if own[-1] != starts[0][-1]:
                raise InputError(f"{frame.columns[0]!r} has {own[-1]:,} rows, but the table has {starts[0][-1]:,}")
        return starts

    def chunks(self, names: Sequence[str], jobs: int) -> Blocks[Chunk]:
        wanted = set(names)
        sources = [
            (_partitions(frame, columns), starts)
            for frame, starts in zip(self._frames, self._starts, strict=True)
            if (columns := [name for name in frame.columns if name in wanted])
        ]
        edges = block_edges(self._starts[0][-1], len(names))
        # Each partition takes the blocks that start in it.
        firsts = sorted({0, *(bisect_left(edges, start) for start in self._starts[0]), len(edges) - 1})
        groups, marks = [], None
        for first, last in pairwise(firsts):
            own = edges[first : last + 1]
            pieces = [list(_pieces(*source, own[0], own[-1])) for source in sources]
            # A decimal mark is the whole table's, so the first rows settle it.
            marks = task(partial(_marks, names), pieces).compute() if marks is None else marks
            size = 8 * len(names) * (own[-1] - own[0])
            groups.append(Group(task(partial(_chunks, names, own, marks, size), pieces), first, size))
        return ClusterBlocks(groups)


def _partitions(frame: Any, columns: Sequence[str]) -> list[Any]:
    return list(frame[list(columns)].to_delayed())


def _pieces(partitions: Sequence[Any], starts: Sequence[int], start: int, stop: int) -> Iterator[Any]:
    """Tasks that give these rows. There is at least one."""
    first = min(bisect_right(starts, start), len(partitions)) - 1
    for k in range(first, max(bisect_left(starts, stop), first + 1)):
        rows = slice(max(start - starts[k], 0), stop - starts[k])
        yield task(partial(_piece, starts[k + 1] - starts[k], rows), partitions[k])


def _piece(length: int, rows: slice, partition: Any) -> Any:
    if len(partition) != length:
        raise InputError("the Dask frame gives other rows each time it is computed: persist() it first")
    return partition.iloc[rows]


def _side_by_side(pieces: Sequence[Sequence[Any]]) -> Any:
    return pd.concat([pd.concat(own, ignore_index=True) for own in pieces] or [pd.DataFrame()], axis=1)


def _marks(names: Sequence[str], pieces: Sequence[Sequence[Any]]) -> Marks:
    return frame_chunk(_side_by_side(pieces), names, 0).marks


def _chunks(names: Sequence[str], edges: Sequence[int], marks: Marks, size: int, pieces: Sequence[Any]) -> Held:
    whole = replace(frame_chunk(_side_by_side(pieces), names, edges[0]), n_rows=edges[-1] - edges[0], marks=marks)
    return Held([whole.part(slice(start - edges[0], stop - edges[0])) for start, stop in pairwise(edges)], size)
