"""Parquet files."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gmdh_compile.tables.cells import MARK_SAMPLE_ROWS, is_categorical, stored_kind, text_marks
from gmdh_compile.tables.chunks import Chunk, Origin, block_rows
from gmdh_compile.tables.files.source import Source
from gmdh_compile.tables.options import ReadOptions

BUFFER_BYTES = 2**17
# No chunk spans two runs of row groups, so the workers of a cluster can each take a run.
RUN_CELLS = 16_000_000


class ParquetSource(Source):
    def __init__(self, path: Path, label: str, options: ReadOptions) -> None:
        super().__init__(path, label)
        self._decimal = options.decimal
        with self.reading(), self._open() as file:
            groups = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
            # pandas saves the row labels of a filtered frame under such a name.
            fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
            empty = {field.name: pa.nulls(0, field.type) for field in fields}
        self.names = [field.name for field in fields]
        self._group_starts = list(accumulate((group.num_rows for group in groups), initial=0))
        self.runs = list(_runs(self._group_starts, RUN_CELLS // max(len(fields), 1)))
        self.size = sum(max(group.total_byte_size, 8 * group.num_rows * len(fields)) for group in groups)
        self.stored_kinds = {name: kind for name, raw in empty.items() if (kind := stored_kind(raw))}
        self.categorical = {name for name, raw in empty.items() if is_categorical(raw)}

    def _open(self) -> Any:
        # Buffered reads keep memory bounded even when the whole file is one row group.
        return pq.ParquetFile(self.path, buffer_size=BUFFER_BYTES, pre_buffer=False)

    def chunks(self, names: Sequence[str], runs: Sequence[range] | None = None) -> Iterator[Chunk]:
        with self.reading(), self._open() as file:
            text = [name for name in names if name not in self.stored_kinds]
            head = next(file.iter_batches(MARK_SAMPLE_ROWS, columns=text, use_threads=False), None) if text else None
            marks = {} if head is None else text_marks({name: head.column(name) for name in text}, self._decimal)
            for run in self.runs if runs is None else runs:
                start = self._group_starts[run.start]
                for batch in file.iter_batches(block_rows(len(names)), list(run), names, use_threads=False):
                    origin = Origin(self.label, range(start + 1, start + len(batch) + 1))
                    yield Chunk(start, len(batch), {name: batch.column(name) for name in names}, origin, marks)
                    start += len(batch)


def _runs(group_starts: Sequence[int], rows: int) -> Iterator[range]:
    first = 0
    for stop in range(1, len(group_starts)):
        if group_starts[stop] - group_starts[first] >= rows or stop == len(group_starts) - 1:
            yield range(first, stop)
            first = stop
