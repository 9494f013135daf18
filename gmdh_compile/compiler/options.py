"""The choices that shape generated files. The command line reads this, so it imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal

TargetName = Literal["c", "python", "sql", "onnx"]
DialectName = Literal["sqlite", "duckdb", "postgres", "mariadb", "clickhouse", "spark"]
Precision = Literal["float64", "float32", "fixed"]


@dataclass(frozen=True)
class ExportOptions:
    name: str = "model"
    # C and ONNX
    precision: Precision = "float64"
    # C
    self_test: bool = False
    # ONNX
    single_input: bool = False
    # SQL. Without `keep`, the query keeps the identifier columns that training left out.
    dialect: DialectName = "sqlite"
    table: str = "data"
    schema: str | None = None
    view: str | None = None
    keep: tuple[str, ...] | None = None
