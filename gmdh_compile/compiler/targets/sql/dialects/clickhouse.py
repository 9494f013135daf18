"""ClickHouse."""

import re
from collections.abc import Iterable, Mapping, Sequence

from gmdh_compile.compiler.targets.sql.dialects.base import NUMBER_PATTERN, PADDING_PATTERN, Dialect

# The default limits, less some room for a query around ours.
MAX_QUERY_BYTES = 250_000
MAX_AST_ELEMENTS = 45_000


class ClickHouse(Dialect):
    title = "ClickHouse"
    client = "clickhouse client --queries-file"

    quote = "`"
    double_type = "Float64"
    integer_type = "Int32"
    sealing_join = " CROSS JOIN system.one"

    def identifier(self, name: str) -> str:
        return _quoted(name, self.quote)

    def fold(self, name: str) -> str:
        return name

    def string(self, text: str) -> str:
        return _quoted(text, "'")

    def text(self, cell: str) -> str:
        return f"toString({cell})"

    def trim(self, text: str) -> str:
        # Its trim() removes bytes, not characters.
        return f"replaceRegexpAll({text}, {self.string(PADDING_PATTERN)}, '')"

    def is_boolean(self, cell: str) -> str:
        return f"toTypeName({cell}) IN ('Bool', 'Nullable(Bool)')"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        value = f"CAST({cell} AS Nullable(Float64))"
        return f"NOT match(toTypeName({cell}), 'String|Enum') AND NOT isNaN({value})", value

    def parse_number(self, word: str, complaint: str) -> str:
        return f"toFloat64OrNull({word}) + throwIf(NOT match({word}, '{NUMBER_PATTERN}'), {complaint})"

    def by_text(self, text: str, codes: Mapping[str, int], otherwise: str) -> str:
        return _transform(text, map(self.string, codes), codes.values(), otherwise)

    def by_number(self, value: str, codes: Mapping[float, int], otherwise: str) -> str:
        # transform() compares bits, and adding zero turns -0 into 0.
        return _transform(f"{value} + 0", map(self.number, codes), codes.values(), otherwise)

    def entry(self, table: Sequence[float], code: str) -> str:
        return f"[{', '.join(map(self.number, table))}][toInt32({code}) + 1]"

    def sealed(self, result: str) -> str:
        # A filter on both sides of a join stays above it. The one row of system.one holds a zero.
        return f"{result} + dummy"

    def settings(self, query: str) -> list[str]:
        # An operation is three elements: itself, its list of arguments, and one more argument.
        size, elements = len(query.encode()), 3 * len(re.findall(r" [-+*/<=] |[(]|WHEN|NOT", query)) + query.count(",")
        if size <= MAX_QUERY_BYTES and elements <= MAX_AST_ELEMENTS:
            return []
        limits = ("max_query_size", "max_ast_elements", "max_expanded_ast_elements")
        return [f"SET {', '.join(f'{limit} = {10 * size}' for limit in limits)}"]


def _quoted(text: str, quote: str) -> str:
    def spelled(char: str) -> str:
        plain = char.isprintable() and char not in ("\\", quote)
        return char if plain else "".join(f"\\x{byte:02x}" for byte in char.encode())

    return quote + "".join(map(spelled, text)) + quote


def _transform(value: str, keys: Iterable[str], codes: Iterable[int], otherwise: str) -> str:
    return f"transform({value}, [{', '.join(keys)}], {list(codes)}, {otherwise})"
