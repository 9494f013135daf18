"""Rows for the engines that load Arrow or Parquet."""

import pyarrow as pa

from gmdh_compile.verify.engines.sql.database import Columns, Result, holds_text


def arrow_table(columns: Columns) -> pa.Table:
    return pa.table({name: pa.array(v, pa.string() if holds_text(v) else pa.float64()) for name, v in columns.items()})


def result_of(table: pa.Table) -> Result:
    return Result(table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True)))
