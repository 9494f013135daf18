"""Rows for the engines that load Arrow or Parquet."""

from typing import Any

import numpy as np
import pyarrow as pa

from gmdh_compile.tables import arrow
from gmdh_compile.verify.engines.sql.database import Columns, Result, holds_text


def arrow_table(columns: Columns) -> pa.Table:
    return pa.Table.from_arrays(list(map(_array, columns.values())), list(columns))


def _array(values: list[Any]) -> arrow.Array:
    """None is null, while NaN and blank text are not."""
    if holds_text(values):
        array = arrow.from_words([value or "" for value in values]).cast(pa.string())
    else:
        array = arrow.from_numpy(np.array(values, float))
    valid = np.packbits([value is not None for value in values], bitorder="little")
    return pa.Array.from_buffers(array.type, len(array), [pa.py_buffer(valid), *array.buffers()[1:]])


def result_of(table: pa.Table) -> Result:
    return Result(table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True)))
