"""SQLite."""

from collections.abc import Callable

from gmdh_compile.compiler.targets.sql.dialects.base import Chain, Dialect, Outermost, few


class SQLite(Dialect):
    title = "SQLite"
    client = "sqlite3 -header DATABASE <"

    double_type = "REAL"
    least, greatest = "min", "max"
    max_columns = 2000

    def characters(self, run: str) -> str:
        return f"char({', '.join(str(ord(char)) for char in run)})"

    def number(self, value: float) -> str:
        # Its parser rounds twice, and can miss a number that is given with the fewest digits.
        text = f"{value:.17g}"
        return text if "." in text or "e" in text else f"{text}.0"

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT) COLLATE BINARY"

    def using(self, value: str, body: Callable[[str], str]) -> str:
        return f"(SELECT {body('w')} FROM (SELECT {value} AS w))"

    def is_boolean(self, cell: str) -> str:
        return f"typeof({cell}) = 'integer'"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        # The cast takes any prefix, but the comparison converts text only if the whole of it is a number.
        return f"{cell} = CAST({cell} AS NUMERIC)", self.double(cell)

    def parse_number(self, word: str, complaint: str) -> str:
        plain, value = self.plain_number(word, False)
        infinities = f"WHEN ltrim({word}, '+') IN ('inf', 'infinity') THEN 9e999"
        infinities += f" WHEN {word} IN ('-inf', '-infinity') THEN -9e999"
        # A query cannot raise an error of its own, but the error for a bad JSON path quotes the path.
        return f"CASE WHEN {plain} THEN {value} {infinities} ELSE json_extract('{{}}', {complaint}) END"

    def ending(self, text: str) -> str:
        return f"substr({text}, -2)"

    def barrier(self, n_columns: int) -> str:
        return " LIMIT -1 OFFSET 0"

    def chain(self, chain: Chain) -> Outermost:
        """A subquery for each row, so that a filter picks rows first. JSON lets it return several values."""
        # JSON's own functions would round the numbers.
        printed = (f"printf('{','.join(['%!.18g'] * len(part))}', {', '.join(part)})" for part in few(chain.results))
        listed = " || ',' || ".join(printed)
        row = f"SELECT '[[' || {listed} || ']]' FROM {chain.selects[-1].name}"
        scores = f"json_each((\n{self.common_tables(chain.selects, None, {})}{row})) AS {chain.spare_relation}"
        results = [f"json_extract({chain.spare_relation}.value, '$[{k}]')" for k in range(len(chain.results))]
        return Outermost("", f"{chain.table} CROSS JOIN {scores}", list(chain.keys.values()), results)
