"""The generated SQL beside LightGBM's trees as CASE expressions, on DuckDB, SQLite and PostgreSQL.

Each time covers one whole statement on one thread: parsing, planning, and the sum of every row's answers.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count

import numpy as np

from benchmarks.scoring.harness import ROWS, Case, Figure, race
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import DialectName
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.verify.engines.sql.database import Database, connect
from tests.sql import servers

MORE_BATCHES = 15


def measure(case: Case) -> Iterator[Figure]:
    for dialect in ("duckdb", "sqlite", "postgres"):
        with servers.started(dialect) as url, closing(connect(dialect, case.folder, url)) as database:
            yield from _measure_on(database, dialect, case)


def _measure_on(database: Database, dialect: DialectName, case: Case) -> Iterator[Figure]:
    if dialect == "postgres":
        database.connection.read_only, database.connection.autocommit = False, True
        database.execute("SET max_parallel_workers_per_gather = 0")
    (rows,) = database.load({name: values.tolist() for name, values in case.rows.items()})
    database.execute(f"CREATE TABLE data AS SELECT * FROM {rows} AS loaded")
    database.execute("ANALYZE data")
    ours, theirs = case.export("sql", dialect=dialect, keep=())["model.sql"].decode(), trees_as_sql(case, dialect)
    calls = count()

    def total(query: str, sums: str) -> float:
        # The comment stops the driver from reusing a plan.
        return database.execute(f"SELECT {sums} FROM ({query}) AS scores -- {next(calls)}").rows[0][0]

    contenders = partial(total, ours, "sum(prediction), sum(unfamiliar)"), partial(total, theirs, "sum(prediction)")
    expected = run(lower(case.model.network), case.x.T).values.sum(), case.booster.predict(case.peer_x).sum()
    np.testing.assert_allclose([contender() for contender in contenders], expected)
    title, seconds = DIALECTS[dialect].title, np.array(race(*contenders))
    yield Figure(title, "ns per row", *seconds * 1e9 / ROWS)
    if dialect == "duckdb":
        # Planning is most of either time at this size, so the cost of further rows is given too.
        database.execute(
            f"INSERT INTO data SELECT data.* FROM data, range({MORE_BATCHES}) AS copies(n) ORDER BY copies.n"
        )
        further = np.array(race(*contenders)) - seconds
        yield Figure(f"{title} without planning", "ns per row", *further * 1e9 / (MORE_BATCHES * ROWS))
        yield Figure(f"{title} text", "kB", len(ours.encode()) / 1000, len(theirs.encode()) / 1000)


def trees_as_sql(case: Case, dialect: DialectName) -> str:
    """The larger side of a split continues the same CASE, which DuckDB prefers and SQLite's parser needs."""
    number, names = DIALECTS[dialect].number, [DIALECTS[dialect].identifier(name) for name in case.rows]

    def leaves(node: dict) -> int:
        return leaves(node["left_child"]) + leaves(node["right_child"]) if "threshold" in node else 1

    def tree(node: dict) -> str:
        branches = []
        while "threshold" in node:
            test = f"{names[node['split_feature']]} {{}} {number(node['threshold'])}"
            sides = [("<=", node["left_child"]), (">", node["right_child"])]
            (sign, smaller), (_, node) = sorted(sides, key=lambda side: leaves(side[1]))
            branches.append(f"WHEN {test.format(sign)} THEN {tree(smaller)}")
        leaf = number(node["leaf_value"])
        return f"CASE {' '.join(branches)} ELSE {leaf} END" if branches else leaf

    trees = (tree(info["tree_structure"]) for info in case.booster.dump_model()["tree_info"])
    return f"SELECT {' + '.join(trees)} AS prediction FROM data"
