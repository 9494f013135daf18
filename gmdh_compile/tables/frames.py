"""Arrays and data frames as tables."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from gmdh_compile.errors import InputError
from gmdh_compile.tables.blocks import Blocks, LocalBlocks
from gmdh_compile.tables.table import Block, Cells, Kind, Table, Text

BLOCK_ROWS = 8192


class MemoryTable(Table):
    def __init__(self, columns: Mapping[str, Any], named: bool = True) -> None:
        self._columns = {name: np.asarray(values) for name, values in columns.items()}
        self.named = named

    @property
    def names(self) -> Sequence[str]:
        return list(self._columns)

    def kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        by_dtype: dict[str, Kind] = {"b": "boolean", "i": "number", "u": "number", "f": "number"}
        return {name: by_dtype.get(self._columns[name].dtype.kind, "text") for name in names}

    def read(self, kinds: Mapping[str, Kind], jobs: int) -> Blocks[Block]:
        if absent := [name for name in kinds if name not in self._columns]:
            raise InputError(f"the table has no column {absent[0]!r}")
        n_rows = len(next(iter(self._columns.values())))

        def block(start: int) -> Block:
            rows = slice(start, start + BLOCK_ROWS)
            cells = {name: _cells(self._columns[name][rows], kind) for name, kind in kinds.items()}
            return Block(start, min(BLOCK_ROWS, n_rows - start), cells)

        return LocalBlocks(partial(range, 0, max(n_rows, 1), BLOCK_ROWS), block, jobs, in_memory=True)


def _cells(values: Any, kind: Kind) -> Cells:
    if kind in ("number", "boolean"):
        return np.asarray(values, float)
    seen: dict[str, int] = {}
    positions = [seen.setdefault("" if v is None or v != v else str(v), len(seen)) for v in values.tolist()]
    return Text(np.array(positions, np.int64), list(seen))


def as_table(data: Any, names: Sequence[str] | None = None, extra: Mapping[str, Any] | None = None) -> Table:
    """A frame or a two-dimensional array, with `extra` columns beside it. `names` are for an array's columns."""
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return MemoryTable({**{name: frame[name].to_numpy() for name in frame.columns}, **(extra or {})})
    array = np.asarray(data)
    names = names or [f"x{k + 1}" for k in range(array.shape[1])]
    return MemoryTable({**dict(zip(names, array.T, strict=True)), **(extra or {})}, named=False)
