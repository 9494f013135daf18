"""DuckDB, in memory."""

from pathlib import Path

import duckdb

from gmdh_compile.verify.engines.sql.arrow import arrow_table
from gmdh_compile.verify.engines.sql.database import SCRATCH_TABLE, Columns, Database


class Connection(Database):
    errors = (duckdb.Error,)

    def __init__(self, folder: Path, url: str | None) -> None:
        self.connection = duckdb.connect(config={"threads": 1, "enable_external_access": False})

    def version(self) -> str:
        return f"DuckDB {duckdb.__version__}"

    def load(self, columns: Columns) -> list[str]:
        self.execute(f"DROP TABLE IF EXISTS {SCRATCH_TABLE}")
        self.connection.from_arrow(arrow_table(columns)).create(SCRATCH_TABLE)
        return [SCRATCH_TABLE]
