"""The six dialects. Each states only how it differs from base.py."""

from gmdh_compile.compiler.options import DialectName
from gmdh_compile.compiler.targets.sql.dialects.base import Dialect
from gmdh_compile.compiler.targets.sql.dialects.clickhouse import ClickHouse
from gmdh_compile.compiler.targets.sql.dialects.duckdb import DuckDB
from gmdh_compile.compiler.targets.sql.dialects.mariadb import MariaDB
from gmdh_compile.compiler.targets.sql.dialects.postgres import Postgres
from gmdh_compile.compiler.targets.sql.dialects.spark import Spark
from gmdh_compile.compiler.targets.sql.dialects.sqlite import SQLite

DIALECTS: dict[DialectName, Dialect] = {
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgres": Postgres(),
    "mariadb": MariaDB(),
    "clickhouse": ClickHouse(),
    "spark": Spark(),
}
