"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gmdh_compile.tables.cells import is_categorical, stored_kind, text_marks
from gmdh_compile.tables.chunks import Chunk, Origin, block_rows
from gmdh_compile.tables.files.source import Source
from gmdh_compile.tables.options import ReadOptions

BUFFER_BYTES = 2**17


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
        self.group_rows = [group.num_rows for group in groups]
        self.size = sum(max(group.total_byte_size, 8 * group.num_rows * len(fields)) for group in groups)
        self.stored_kinds = {name: kind for name, raw in empty.items() if (kind := stored_kind(raw))}
        self.categorical = {name for name, raw in empty.items() if is_categorical(raw)}

    def _open(self) -> Any:
        # Buffered reads keep memory bounded even when the whole file is one row group.
        return pq.ParquetFile(self.path, buffer_size=BUFFER_BYTES, pre_buffer=False)

    def chunks(self, names: Sequence[str], row_groups: Sequence[int] | None = None) -> Iterator[Chunk]:
        """`row_groups` must be consecutive."""
        start, marks = sum(self.group_rows[: row_groups[0]]) if row_groups else 0, None
        with self.reading(), self._open() as file:
            for batch in file.iter_batches(block_rows(len(names)), row_groups, names, use_threads=False):
                columns = {name: batch.column(name) for name in names}
                marks = marks or text_marks(columns, self._decimal)
                yield Chunk(
                    start, len(batch), columns, Origin(self.label, range(start + 1, start + len(batch) + 1)), marks
                )
                start += len(batch)
