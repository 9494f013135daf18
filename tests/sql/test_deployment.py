"""Views, schemas, kept columns, filters, and the command-line clients."""

import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from msgspec.structs import replace

from gmdh_compile.errors import InputError
from gmdh_compile.network.model import LeftOut
from gmdh_compile.tables.table import Block
from gmdh_compile.verify.trial import EngineFailedError
from tests.sql.models import deep_model
from tests.sql.servers import program
from tests.support.networks import predicted, random_model, random_rows

MODEL = deep_model(25, numbers=2, categories=False, classes=2)
ROWS = random_rows(MODEL, 0, 12)
EXPECTED = predicted(MODEL, ROWS).values[:, 1]
TYPES = {"id": "integer", "n0": "text", "n1": "text"}


def cells(rows: Block):
    return [(n, *map(str, row)) for n, row in enumerate(zip(*rows.cells.values(), strict=True))]


def test_a_view_over_a_table_in_a_schema(db):
    schema = db.new_schema()
    table = db.new_table(TYPES, cells(ROWS), schema)
    db.execute(db.sql(MODEL, table=table, view="scored", keep=["id", "n1"]))
    result = db.execute(f"SELECT * FROM {schema}.scored ORDER BY id")
    assert result.names == ["id", "n1", "prediction", "probability_class 00", "probability_class 01", "unfamiliar"]
    assert [tuple(row[:2]) for row in result.rows] == [(n, n1) for n, _, n1 in cells(ROWS)]
    assert [row[4] for row in result.rows] == pytest.approx(EXPECTED, abs=1e-12)
    same = db.sql(MODEL, schema=schema, table=table.removeprefix(f"{schema}."), view="scored", keep=["id", "n1"])
    with pytest.raises(EngineFailedError, match=r"(?i)already exists"):
        db.execute(same)


def test_filters_on_a_view(db):
    """The last row would stop the query if it were scored."""
    table = db.new_table(TYPES, [*cells(ROWS), (99, "stray", "1")])
    db.execute(f"CREATE VIEW {table}_scores AS {db.sql(MODEL, table=table, keep=['id'])}")
    with pytest.raises(EngineFailedError):
        db.execute(f"SELECT * FROM {table}_scores")
    (row,) = db.execute(f"SELECT * FROM {table}_scores WHERE id = 5").rows
    assert row[3] == pytest.approx(EXPECTED[5], abs=1e-12)

    middle = (sorted(EXPECTED)[5] + sorted(EXPECTED)[6]) / 2
    quote = "`" if db.dialect in ("mariadb", "spark") else '"'
    likely = f"{quote}probability_class 01{quote} > {middle} AND prediction <> 'x' AND unfamiliar >= 0"
    found = db.execute(f"SELECT id FROM {table}_scores WHERE id < 50 AND {likely} ORDER BY id").rows
    assert [row[0] for row in found] == [n for n, value in enumerate(EXPECTED) if value > middle]


def test_an_empty_result(db):
    query = db.sql(MODEL, table=db.new_table(TYPES, cells(ROWS)), keep=["id"])
    assert not db.execute(f"SELECT * FROM ({query}) AS scores WHERE id < 0").rows


def test_identifiers_that_training_left_out_are_kept_by_default(workbench_for):
    db = workbench_for("sqlite")
    left_out = (LeftOut("id", "", identifier=True), LeftOut("", "", identifier=True), LeftOut("day", ""))
    model = replace(MODEL, training=replace(MODEL.training, left_out=left_out))
    table = db.new_table(TYPES, cells(ROWS))
    assert db.execute(db.sql(model, table=table)).names[:2] == ["id", "prediction"]
    assert db.execute(db.sql(model, table=table, keep=[])).names[0] == "prediction"


def test_a_view_may_not_take_its_tables_name(workbench_for):
    with pytest.raises(InputError, match="has the name of the table"):
        workbench_for("sqlite").sql(MODEL, table="sales.orders", view="Orders")


def test_postgres_does_not_compile_the_model_for_a_table_too_small_to_repay_it(workbench_for):
    db = workbench_for("postgres")
    db.execute("CREATE TABLE medium AS SELECT random() AS n0, random() AS n1 FROM generate_series(1, 100000)")
    db.execute("ANALYZE medium")
    query = db.sql(random_model(0, neurons=128, numbers=2, categories=False), table="medium")
    plan = db.execute(f"EXPLAIN (FORMAT JSON) {query}").rows[0][0][0]["Plan"]
    assert plan["Total Cost"] < float(db.execute("SHOW jit_above_cost").rows[0][0])


@pytest.mark.parametrize("dialect", ["sqlite", "postgres", "mariadb"])
def test_a_file_with_awkward_text_survives_the_command_line_client(workbench_for, dialect):
    db = workbench_for(dialect)
    labels = ("a;\n.quit\n\\q\ngo\n.", "b' -- /* `\\g :x $$ \"é")
    model = replace(MODEL, network=replace(MODEL.network, target=replace(MODEL.network.target, labels=labels)))
    file = db.folder / "client.db"
    if dialect == "sqlite":
        db.execute(f"ATTACH '{file}' AS client")
    table = db.new_table(TYPES, cells(ROWS), "client" if dialect == "sqlite" else None)
    if dialect == "sqlite":
        command = [program("sqlite3"), "-bail", file]
    elif dialect == "postgres":
        command = [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", db.url]
    else:
        (socket,) = parse_qs(urlsplit(db.url).query)["unix_socket"]
        command = [
            program("mariadb"),
            "--no-defaults",
            "--default-character-set=utf8mb4",
            "-S",
            socket,
            "-uroot",
            "main",
        ]
    name = table.removeprefix("client.")
    for view in (None, f"{name}_scores"):
        subprocess.run(command, input=db.sql(model, table=name, view=view, keep=["id"]).encode(), check=True)
    result = db.execute(f"SELECT * FROM {table}_scores ORDER BY id")
    assert result.names[2:4] == [f"probability_{label}" for label in labels]
    assert [row[1] for row in result.rows] == [labels[int(value > 0.5)] for value in EXPECTED]
