"""Spark SQL."""

from collections.abc import Sequence

from gmdh_compile.compiler.targets.sql.dialects.base import NUMBER_PATTERN, Dialect
from gmdh_compile.network.columns import PADDING


class Spark(Dialect):
    title = "Spark"
    client = "spark-sql -f"

    quote = "`"

    def fold(self, name: str) -> str:
        return name.upper().lower()

    def flaw_in_name(self, name: str) -> str | None:
        return "${ starts a variable" if "${" in name else super().flaw_in_name(name)

    def string(self, text: str) -> str:
        spelled = (c if c.isprintable() and c not in "\\'$" else f"\\U{ord(c):08x}" for c in text)
        return f"'{''.join(spelled)}'"

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS STRING) COLLATE UTF8_BINARY"

    def trim(self, text: str) -> str:
        return f"btrim({text}, {self.string(PADDING)})"

    def is_boolean(self, cell: str) -> str:
        return f"typeof({cell}) = 'boolean'"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        value = f"try_cast({cell} AS DOUBLE)"
        return f"typeof({cell}) NOT LIKE 'string%' AND NOT isnan({value})", value

    def parse_number(self, word: str, complaint: str) -> str:
        return f"CASE WHEN {word} RLIKE '{NUMBER_PATTERN}' THEN {self.double(word)} ELSE raise_error({complaint}) END"

    def entry(self, table: Sequence[float], code: str) -> str:
        return f"array({', '.join(map(self.number, table))})[CAST({code} AS INTEGER)]"

    def sealed(self, result: str) -> str:
        return f"explode(array({result}))"
