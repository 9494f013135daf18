"""ClickHouse in this process, through chdb."""

from pathlib import Path

import chdb
import pyarrow as pa
import pyarrow.parquet as pq

from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.verify.engines.sql.arrow import arrow_table, result_of
from gmdh_compile.verify.engines.sql.database import SCRATCH_TABLE, Columns, Database, Result


class Connection(Database):
    errors = (RuntimeError,)

    def __init__(self, folder: Path, url: str | None) -> None:
        self._file = folder / "rows.parquet"
        self.connection = chdb.connect(":memory:")  # type: ignore[no-untyped-call, unused-ignore]
        # One thread keeps the rows in order.
        self.execute("SET max_threads = 1")

    def version(self) -> str:
        return f"ClickHouse {self.execute('SELECT version()').rows[0][0]}"

    def load(self, columns: Columns) -> list[str]:
        dialect = DIALECTS["clickhouse"]
        pq.write_table(arrow_table({f"c{k}": values for k, values in enumerate(columns.values())}), self._file)
        renamed = ", ".join(f"source.c{k} AS {dialect.identifier(name)}" for k, name in enumerate(columns))
        rows = f"SELECT {renamed} FROM file({dialect.string(str(self._file))}) AS source"
        self.execute(f"CREATE OR REPLACE TABLE {SCRATCH_TABLE} ENGINE = Memory AS {rows}")
        return [SCRATCH_TABLE]

    def _execute(self, sql: str) -> Result:
        content = self.connection.query(sql, "Arrow").bytes()
        return result_of(pa.ipc.open_file(content).read_all()) if content else Result([], [])
