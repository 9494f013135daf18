"""PostgreSQL, through psycopg."""

from typing import Any

import psycopg
from psycopg.sql import Literal

from gmdh_compile.verify.engines.sql.database import Result, holds_text
from gmdh_compile.verify.engines.sql.server import CONNECT_SECONDS, Server


class Connection(Server):
    dialect = "postgres"
    errors = (psycopg.Error,)

    def _open(self, settings: dict[str, str]) -> Any:
        defaults = {"dbname": settings.pop("database", None), "connect_timeout": CONNECT_SECONDS}
        options: dict[str, Any] = defaults | settings | {"client_encoding": "utf8"}
        connection = psycopg.connect(**options)
        connection.read_only = True
        return connection

    def version(self) -> str:
        return f"PostgreSQL {self.connection.info.parameter_status('server_version').split()[0]}"

    def _literals(self, values: list[Any]) -> list[str]:
        kind = "text" if holds_text(values) else "float8"
        quoted = (Literal(value if value is None else str(value)).as_string(self.connection) for value in values)
        return [f"{literal}::{kind}" for literal in quoted]

    def _execute(self, sql: str) -> Result:
        # Binary results are exact under any setting, and admit only one statement: no COMMIT can end the transaction.
        cursor = self.connection.execute(sql.encode(), binary=True)
        described = cursor.description or ()
        return Result([column.name for column in described], cursor.fetchall() if described else [])
