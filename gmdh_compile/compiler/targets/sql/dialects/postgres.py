"""PostgreSQL."""

from collections.abc import Sequence

from gmdh_compile.compiler.targets.sql.dialects.base import Chain, Dialect, Outermost

MAX_NAME_BYTES = 63


class Postgres(Dialect):
    title = "PostgreSQL"
    client = "psql DATABASE -f"

    double_type = "float8"
    max_columns = 1664
    raises_on_underflow = True

    def fold(self, name: str) -> str:
        return name

    def flaw_in_name(self, name: str) -> str | None:
        if len(name.encode()) > MAX_NAME_BYTES:
            return f"it is longer than {MAX_NAME_BYTES} bytes"
        return super().flaw_in_name(name)

    def flaw_in_text(self, text: str) -> str | None:
        return "it has a NUL character" if "\0" in text else None

    def string(self, text: str) -> str:
        if text.isprintable() and "\\" not in text:
            return super().string(text)
        # Only this form reads backslashes in the same way under every setting.
        spelled = (c if c.isprintable() and c not in "\\'" else f"\\U{ord(c):08x}" for c in text)
        return f"E'{''.join(spelled)}'"

    def number(self, value: float) -> str:
        return f"{repr(value).removesuffix('.0')}::float8"

    def text(self, cell: str) -> str:
        return f'{cell}::text COLLATE "C"'

    def trim(self, text: str) -> str:
        return "b" + super().trim(text)

    def is_boolean(self, cell: str) -> str:
        return f"pg_typeof({cell}) = 'boolean'::regtype"

    def plain_number(self, cell: str, zero_to_one: bool) -> tuple[str, str]:
        if zero_to_one:
            # A cast from boolean to float8 is refused even in a branch that never runs, so other types go by text.
            return self.is_boolean(cell), f"{cell}::int::float8"
        numeric = f"pg_typeof({cell}) = ANY ('{{float8,int4,int8,numeric,float4,int2}}'::regtype[])"
        return f"CASE WHEN {numeric} THEN {cell}::float8 <> 'NaN' END", f"{cell}::float8"

    def entry(self, table: Sequence[float], code: str) -> str:
        return f"('{{{','.join(map(repr, table))}}}'::float8[])[{code}::int + 1]"

    def barrier(self, n_columns: int) -> str:
        return " OFFSET 0"

    def chain(self, chain: Chain) -> Outermost:
        """A subquery for each row, so that a filter picks rows first."""
        listed = ", ".join(map(" AS ".join, zip(chain.results, chain.result_names, strict=True)))
        # JIT would compile for seconds. The second branch yields nothing, but the planner expects 1,000 rows of it,
        # and so charges LIMIT 1 a thousandth of the cost: JIT then waits for a table that repays it.
        nothing = f"SELECT {', '.join(['NULL'] * len(chain.results))} FROM generate_series(1, (SELECT 0))"
        row = f"SELECT {listed} FROM {chain.selects[-1].name}\nUNION ALL {nothing} LIMIT 1"
        scores = f"LATERAL (\n{self.common_tables(chain.selects, None, {})}{row}) AS {chain.spare_relation}"
        results = [f"{chain.spare_relation}.{name}" for name in chain.result_names]
        return Outermost("", f"{chain.table} CROSS JOIN {scores}", list(chain.keys.values()), results)
