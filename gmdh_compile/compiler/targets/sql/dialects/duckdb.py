"""DuckDB."""

from collections.abc import Sequence

from gmdh_compile.compiler.targets.sql.dialects.base import Dialect


class DuckDB(Dialect):
    title = "DuckDB"
    client = "duckdb DATABASE <"

    def text(self, cell: str) -> str:
        return f'CAST({cell} AS VARCHAR) COLLATE "C"'

    def is_boolean(self, cell: str) -> str:
        return f"typeof({cell}) = 'BOOLEAN'"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        value = f"TRY_CAST({cell} AS DOUBLE)"
        return f"NOT isnan({value})", value

    def entry(self, table: Sequence[float], code: str) -> str:
        return f"[{', '.join(map(self.number, table))}][CAST({code} AS INTEGER) + 1]"

    def sealed(self, result: str) -> str:
        return f"unnest([{result}])"
