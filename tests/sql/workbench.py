"""A real database that a test may write to."""

from itertools import count

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.tables.coding import code_block
from gmdh_compile.verify.comparison import compare
from gmdh_compile.verify.engines.sql import run
from gmdh_compile.verify.engines.sql.database import connect
from gmdh_compile.verify.trial import Trial
from tests.support.networks import predicted

TYPES = {
    "integer": {"clickhouse": "Int64", None: "BIGINT"},
    "decimal": {None: "DECIMAL(12, 3)"},
    "double": {"postgres": "float8", None: "DOUBLE"},
    "boolean": {"clickhouse": "Bool", None: "BOOLEAN"},
    "bit": {"mariadb": "BIT(1)", "clickhouse": "UInt8", None: "SMALLINT"},
    "text": {"clickhouse": "String", "spark": "STRING", None: "TEXT"},
    # Text under a collation that ignores letter case.
    "lenient": {
        "sqlite": "TEXT COLLATE NOCASE",
        "duckdb": "TEXT COLLATE NOCASE",
        "postgres": "TEXT COLLATE lenient",
        "mariadb": "VARCHAR(40) COLLATE utf8mb4_general_ci",
        "clickhouse": "LowCardinality(Nullable(String))",
        "spark": "STRING COLLATE UTF8_LCASE",
    },
}


class Workbench:
    def __init__(self, dialect, folder, url):
        self.dialect, self.folder, self.url = dialect, folder, url
        self.database = connect(dialect, folder, url)
        self.execute, self.close = self.database.execute, self.database.close
        self._numbers = count()
        if dialect == "postgres":
            self.database.connection.read_only, self.database.connection.autocommit = False, True
            self.execute("CREATE COLLATION lenient (provider=icu, locale='und-u-ks-level2', deterministic=false)")
        if dialect == "mariadb":
            self.execute("SET SESSION TRANSACTION READ WRITE")
            self.execute("SET autocommit = 1")

    def new_schema(self):
        name = f"schema_{next(self._numbers)}"
        verb = {"sqlite": "ATTACH ':memory:' AS", "clickhouse": "CREATE DATABASE"}.get(self.dialect, "CREATE SCHEMA")
        self.execute(f"{verb} {name}")
        return name

    def new_table(self, types, rows, schema=None):
        """`types` maps plain names to keys of TYPES. The first column is the primary key."""
        name = f"{schema + '.' if schema else ''}table_{next(self._numbers)}"
        key, *others = (f"{column} {self._type(kind)}" for column, kind in types.items())
        if self.dialect == "clickhouse":
            others = [column if "Nullable" in column else f"{column} NULL" for column in others]
            storage = f"ENGINE = MergeTree ORDER BY {key.split()[0]} SETTINGS index_granularity = 1"
        else:
            key, storage = (key, "USING parquet") if self.dialect == "spark" else (f"{key} PRIMARY KEY", "")
        self.execute(f"CREATE TABLE {name} ({', '.join([key, *others])}) {storage}")
        values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows)
        self.execute(f"INSERT INTO {name} VALUES {values}")
        return name

    def _type(self, kind):
        return TYPES[kind].get(self.dialect) or TYPES[kind][None]

    def sql(self, model, **options):
        return generate(model, "sql", ExportOptions(dialect=self.dialect, **options))["model.sql"].decode()

    def scores(self, model, table, key="id"):
        """The exported query's rows, in the order of their key, as one mapping for each."""
        result = self.execute(self.sql(model, table=table, keep=[key]))
        return [dict(zip(result.names, row, strict=True)) for row in sorted(result.rows, key=lambda row: row[0])]

    def check(self, model, rows, **options):
        """Export, run the file as `verify` does, and compare the answers with `predict`."""
        (self.folder / "model.sql").write_bytes(self.sql(model, **options).encode())
        answers = run(Trial(model, ExportOptions(dialect=self.dialect, **options), self.folder, rows, self.url))
        program = lower(model.network)
        comparison = compare(program, code_block(program.columns, rows), predicted(model, rows), answers, "float64")
        assert not comparison.wrong.any(), comparison.example
        return answers


def _literal(value):
    if isinstance(value, str):
        return f"'{value}'"
    return "NULL" if value is None else str(value)
