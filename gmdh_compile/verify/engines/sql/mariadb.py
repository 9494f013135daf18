"""MariaDB, through PyMySQL."""

import math
import sys
from typing import Any

import pymysql

from gmdh_compile.verify.engines.sql.server import CONNECT_SECONDS, Server

SETTINGS = ("user", "password", "host", "port", "database", "unix_socket", "ssl_ca", "ssl_cert", "ssl_key")


class Connection(Server):
    dialect = "mariadb"
    errors = (pymysql.Error,)

    def _open(self, settings: dict[str, str]) -> Any:
        if not set(settings) <= set(SETTINGS):
            raise ValueError(f"its URL takes only these parameters: {', '.join(SETTINGS)}")
        options: dict[str, Any] = {
            **settings,
            "port": int(settings.get("port", 0)),
            # PyMySQL would encode it as Latin-1, and MariaDB's own client does not.
            "password": settings.get("password", "").encode(),
            "ssl_verify_identity": "ssl_ca" in settings,
            "ssl_verify_cert": "ssl_ca" in settings,
        }
        read_only = "SET SESSION TRANSACTION READ ONLY"
        return pymysql.connect(**options, charset="utf8mb4", connect_timeout=CONNECT_SECONDS, init_command=read_only)

    def version(self) -> str:
        return f"MariaDB {self.execute('SELECT version()').rows[0][0].partition('-')[0]}"

    def _literals(self, values: list[Any]) -> list[str]:
        return [self.connection.escape(_storable(value) if isinstance(value, float) else value) for value in values]


def _storable(number: float) -> float | None:
    """It has no NaN and no infinity."""
    return None if math.isnan(number) else max(-sys.float_info.max, min(number, sys.float_info.max))
