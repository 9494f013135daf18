"""Python's own SQLite, in memory."""

import sqlite3
from pathlib import Path

from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.verify.engines.sql.database import SCRATCH_TABLE, Columns, Database
from gmdh_compile.verify.trial import EngineAbsentError


class Connection(Database):
    errors = (sqlite3.Error,)

    def __init__(self, folder: Path, url: str | None) -> None:
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        try:
            self.connection.execute("SELECT exp(json_extract('[0]', '$[0]'))")
        except sqlite3.OperationalError:
            self.close()
            raise EngineAbsentError(f"Python's {self.version()} lacks exp() or JSON: use a newer Python") from None

    def version(self) -> str:
        return f"SQLite {sqlite3.sqlite_version}"

    def load(self, columns: Columns) -> list[str]:
        self.execute(f"DROP TABLE IF EXISTS {SCRATCH_TABLE}")
        self.execute(f"CREATE TABLE {SCRATCH_TABLE} ({', '.join(map(DIALECTS['sqlite'].identifier, columns))})")
        insert = f"INSERT INTO {SCRATCH_TABLE} VALUES ({', '.join('?' * len(columns))})"
        self.connection.executemany(insert, zip(*columns.values(), strict=True))
        return [SCRATCH_TABLE]
