"""A user's own server. Rows travel inside SELECTs, in a read-only transaction, so any account will do."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gmdh_compile.compiler.options import DialectName
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.errors import InputError
from gmdh_compile.verify.engines.sql.database import SCRATCH_TABLE, Columns, Database, first_line
from gmdh_compile.verify.engines.sql.urls import parse_url
from gmdh_compile.verify.trial import EngineAbsentError

CONNECT_SECONDS = 10
# Keeps a statement within MariaDB's default packet of 16 MB.
STATEMENT_CELLS = 100_000


class Server(Database):
    dialect: DialectName

    def __init__(self, folder: Path, url: str | None) -> None:
        title = DIALECTS[self.dialect].title
        if url is None:
            raise EngineAbsentError(f"{title} needs a server: add --db {self.dialect}://USER@HOST/DATABASE")
        address = parse_url(url)
        failures: tuple[type[Exception], ...] = (*self.errors, OSError, ValueError)
        try:
            self.connection = self._open(dict(address.settings))
        except failures as error:
            raise InputError(f"cannot connect to {title}: {first_line(address.censored(str(error)))}") from None

    @abstractmethod
    def _open(self, settings: dict[str, str]) -> Any:
        """A connection that cannot write."""

    @abstractmethod
    def _literals(self, values: list[Any]) -> Sequence[str]:
        """One column's cells, quoted by the driver."""

    def load(self, columns: Columns) -> list[str]:
        names = ", ".join(map(DIALECTS[self.dialect].identifier, columns))
        rows = [f"({', '.join(row)})" for row in zip(*map(self._literals, columns.values()), strict=True)]
        size = STATEMENT_CELLS // len(columns)
        batches = (", ".join(rows[start : start + size]) for start in range(0, len(rows), size))
        return [f"(WITH {SCRATCH_TABLE} ({names}) AS (VALUES {b}) SELECT * FROM {SCRATCH_TABLE})" for b in batches]
