"""Arrays and data frames as tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from gmdh_compile.errors import InputError
from gmdh_compile.tables import arrow
from gmdh_compile.tables.blocks import Blocks, LocalBlocks
from gmdh_compile.tables.cells import Kind, Raw, is_categorical, stored_kind, text_marks
from gmdh_compile.tables.chunks import BLOCK_CELLS, Chunk, Matrix
from gmdh_compile.tables.table import Table


class MemoryTable(Table):
    """Named columns of any type. Each is converted when it is first used, so that unused ones cost nothing."""

    def __init__(self, columns: Mapping[str, Any], named: bool = True, n_rows: int | None = None) -> None:
        self._columns, self.named = columns, named
        self._n_rows = len(next(iter(columns.values()), ())) if n_rows is None else n_rows
        self._matrix = columns if isinstance(columns, Matrix) else Matrix(np.empty((0, 0)), {}, columns)
        self._converted: dict[str, Raw] = {}

    @property
    def names(self) -> Sequence[str]:
        return list(self._columns)

    def stored_kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        shared = stored_kind(self._matrix.values_by_column)
        kinds = {name: shared if name in self._matrix.index else stored_kind(self._raw(name)) for name in names}
        return {name: kind for name, kind in kinds.items() if kind}

    def declared_categorical(self, names: Sequence[str]) -> set[str]:
        return {name for name in names if name not in self._matrix.index and is_categorical(self._raw(name))}

    def is_ready(self, kinds: Mapping[str, Kind]) -> bool:
        return self.stored_kinds(list(self.spellings(list(kinds)).values())) == dict.fromkeys(kinds, "number")

    def chunks(self, names: Sequence[str], jobs: int) -> Blocks[Chunk]:
        return remembered(self.chunk(names).split(), jobs)

    def chunk(self, names: Sequence[str]) -> Chunk:
        """All rows of these columns."""
        index = {name: self._matrix.index[name] for name in names if name in self._matrix.index}
        others = {name: self._raw(name) for name in names if name not in index}
        columns = Matrix(self._matrix.values_by_column, index, others) if index else others
        return Chunk(0, self._n_rows, columns, marks=text_marks(others))

    def _raw(self, name: str) -> Raw:
        if name not in self._converted:
            raw = self._converted[name] = _to_raw(self._columns[name], name)
            if len(raw) != self._n_rows:
                raise InputError(
                    f"{name!r} has {len(raw):,} rows, which is inconsistent with the table's {self._n_rows:,}"
                )
        return self._converted[name]


def remembered(chunks: Sequence[Chunk], jobs: int) -> Blocks[Chunk]:
    return LocalBlocks(partial(iter, chunks), lambda chunk: chunk, min(jobs, len(chunks)), in_memory=True)


def as_table(data: Any, names: Sequence[str] | None = None, extra: Mapping[str, Any] | None = None) -> Table:
    """A frame or a two-dimensional array, with `extra` columns beside it. `names` are for an array's columns."""
    if isinstance(data, Table):
        return data
    if "dask" in type(data).__module__ and hasattr(data, "columns"):
        from gmdh_compile.tables.cluster import dask_table

        return dask_table(data, extra or {})
    return _memory_table(data, names, extra or {})


def frame_chunk(frame: Any, names: Sequence[str], start: int) -> Chunk:
    """Some columns of a frame that holds part of a table, from row `start` on."""
    return replace(_memory_table(frame, None, {}).chunk(names), start=start)


def _memory_table(data: Any, names: Sequence[str] | None, extra: Mapping[str, Any]) -> MemoryTable:
    if hasattr(data, "toarray"):
        raise InputError("sparse matrices are not supported: convert with .toarray()")
    if isinstance(data, Mapping):
        return MemoryTable({**{str(name): column for name, column in data.items()}, **extra})
    if hasattr(data, "iloc") and data.ndim == 2:
        # As in scikit-learn, a frame whose labels are all numbers is an array.
        labels = data.columns.tolist()
        named = any(isinstance(label, str) for label in labels)
        own = _distinct(list(map(str, labels))) if named else _positional(len(labels), names)
        # For few rows one conversion is far quicker than taking each column.
        if data.size <= BLOCK_CELLS and all(map(_is_plain_number, data.dtypes.tolist())):
            return _from_array(data.to_numpy(float), own, extra, named)
        return MemoryTable(_LazyColumns(own, lambda k: data[labels[k]], extra), named, len(data))
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        table = pa.table(data)
        return MemoryTable(_LazyColumns(_distinct(table.column_names), table.column, extra), True, len(table))
    array = _two_dimensional(data)
    return _from_array(array, _positional(array.shape[1], names), extra, named=False)


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


class _LazyColumns(Mapping[str, Any]):
    def __init__(self, names: Sequence[str], column_at: Callable[[int], Any], extra: Mapping[str, Any]) -> None:
        self._positions, self._column_at, self._extra = {name: k for k, name in enumerate(names)}, column_at, extra

    def __getitem__(self, name: str) -> Any:
        return self._extra[name] if name in self._extra else self._column_at(self._positions[name])

    def __iter__(self) -> Any:
        return iter({**self._positions, **self._extra})

    def __len__(self) -> int:
        return len({**self._positions, **self._extra})


def _from_array(array: Any, names: Sequence[str], extra: Mapping[str, Any], named: bool) -> MemoryTable:
    if array.dtype != np.float64:
        return MemoryTable({**dict(zip(names, array.T, strict=True)), **extra}, named, len(array))
    index = {name: k for k, name in enumerate(names) if name not in extra}
    return MemoryTable(Matrix(array.T, index, extra), named, len(array))


def _two_dimensional(data: Any) -> Any:
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("the rows do not all have the same number of values") from None
    if array.ndim != 2:
        raise InputError(
            f"expected a frame or a 2D array, not a {array.ndim}D {type(data).__name__}. "
            "Reshape your data with .reshape(-1, 1) for one column, or .reshape(1, -1) for one row"
        )
    # NumPy would spell a NaN beside text as the word "nan".
    return np.asarray(data, object) if array.dtype.kind == "U" and array is not data else array


def _positional(count: int, names: Sequence[str] | None) -> Sequence[str]:
    if names is not None and len(names) != count:
        raise InputError(f"the array has {count:,} columns, but {len(names):,} are expected")
    return names or [f"x{k + 1}" for k in range(count)]


def _distinct(names: Sequence[str]) -> Sequence[str]:
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"the table has {names.count(repeated)} columns named {repeated!r}: rename all but one")
    return names


def _to_raw(column: Any, name: str) -> Raw:
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return _without_views(arrow.whole(column))
    dtype = getattr(column, "dtype", None)
    if dtype is not None and not isinstance(dtype, np.dtype):
        if hasattr(column, "to_arrow"):
            return _to_raw(column.to_arrow(), name)
        return _from_objects(getattr(column, "array", column))
    values = np.asarray(column, object if dtype is None else None)
    if values.ndim != 1:
        raise InputError(f"{name!r} must be one column, not an array of shape {values.shape}")
    if values.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {name!r} holds complex numbers")
    if values.dtype.kind in "biuf":
        return values if values.dtype.isnative and values.itemsize <= 8 else values.astype(float)
    return _from_objects(values)


def _from_objects(values: Any) -> Raw:
    try:
        return _without_views(arrow.whole(pa.array(values, from_pandas=True)))
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # mixed types: read them as a file's cells
        return arrow.from_words(["" if is_absent(cell) else str(cell) for cell in values])


def is_absent(cell: Any) -> bool:
    is_nan = isinstance(cell, float | np.floating) and bool(np.isnan(cell))
    return is_nan or cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _without_views(array: Raw) -> Raw:
    """Polars hands over string views, which few of Arrow's functions accept."""
    if is_categorical(array):
        return pa.DictionaryArray.from_arrays(array.indices, _without_views(array.dictionary))
    return array.cast(arrow.STRING) if pa.types.is_string_view(array.type) else array
