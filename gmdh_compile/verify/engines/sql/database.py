"""What is asked of every database, and the way to reach each one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from gmdh_compile.compiler.options import DialectName
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.verify.trial import EngineAbsentError, EngineFailedError

# Each column holds text or floats, and None for NULL.
Columns = dict[str, list[Any]]
SCRATCH_TABLE = "gmdh_compile_rows"


class Result(NamedTuple):
    names: list[str]
    rows: Sequence[Sequence[Any]]


class Database(ABC):
    """One connection. A subclass is built from a scratch folder and, for a server, its URL."""

    # What its driver raises.
    errors: tuple[type[Exception], ...]
    # A DB-API connection, unless `_execute` is overridden.
    connection: Any

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def load(self, columns: Columns) -> list[str]:
        """Table expressions that hold these rows between them, in order."""

    def execute(self, sql: str) -> Result:
        try:
            return self._execute(sql)
        except self.errors as error:
            raise EngineFailedError(first_line(error)) from None

    def _execute(self, sql: str) -> Result:
        cursor = self.connection.cursor()
        cursor.execute(sql)
        described = cursor.description or ()
        return Result([column[0] for column in described], cursor.fetchall() if described else [])

    def close(self) -> None:
        self.connection.close()


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0][:300]


def holds_text(values: list[Any]) -> bool:
    return any(isinstance(value, str) for value in values)


def connect(dialect: DialectName, folder: Path, url: str | None = None) -> Database:
    try:
        module = import_module(f"{__package__}.{dialect}")
    except ModuleNotFoundError as error:
        remedy = f"install gmdh-compile with its extra [{dialect}]"
        raise EngineAbsentError(f"{DIALECTS[dialect].title} needs the package {error.name}: {remedy}") from None
    database: Database = module.Connection(folder, url)
    return database
