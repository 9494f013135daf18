"""`verify` on SQL: it fails on a wrong file, and is safe to point at the user's own server."""

import subprocess
import sys
import traceback
from urllib.parse import quote

import pytest

from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.errors import InputError
from gmdh_compile.network.model_file import serialise
from gmdh_compile.verify.engines.sql import dialect_of
from gmdh_compile.verify.verification import verify
from tests.support.networks import random_model, random_rows, table_of

MODEL = random_model(0, neurons=4, classes=2, numbers=2, categories=False)
TABLE = table_of(random_rows(MODEL, 0, 20))
PASSWORD = "s3cr/et@é?word"


def check_file(db, text, url=None):
    (db.folder / "model.sql").write_bytes(text.encode())
    (check,) = verify(
        MODEL,
        TABLE,
        targets=["sql"],
        options=ExportOptions(dialect=db.dialect),
        folder=db.folder,
        database_url=url or db.url,
    ).checks[:1]
    return check


@pytest.fixture(params=["postgres", "mariadb"])
def server(request, workbench_for):
    return workbench_for(request.param)


def test_a_view_in_a_schema_passes_and_a_wrong_one_fails(db):
    text = db.sql(MODEL, schema="sales", table="orders", view="scored", keep=["id", "shop"])
    assert check_file(db, text).status == "passed"
    for right, wrong in [(" * ", " * 1.000001e0 * "), ("ELSE 'class 01'", "ELSE 'class 1'"), ("AS (SELECT", "AS (")]:
        assert check_file(db, text.replace(right, wrong)).status == "failed"


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ('t."id" AS', 't."shop" AS', "the kept column 'id'"),
        ('AS "unfamiliar"', 'AS "other"', "gives the columns"),
        ('"orders" AS t', '"other" AS t', "lacks the clause"),
        ('VIEW "scored"', 'VIEW "other"', "lacks the clause"),
        (" AS s;", " AS s LIMIT 3;", "gives 3 rows"),
        ("json_extract(s.value, '$[1]')", "NULL", "rows disagree"),
        ("json_extract(s.value, '$[1]')", "'x'", "other than numbers"),
    ],
)
def test_each_kind_of_wrong_file_is_named(workbench_for, right, wrong, reason):
    db = workbench_for("sqlite")
    check = check_file(db, db.sql(MODEL, table="orders", view="scored", keep=["id", "shop"]).replace(right, wrong))
    assert check.status == "failed"
    assert reason in check.reason


@pytest.mark.parametrize("dialect", ["postgres", "mariadb"])
def test_a_server_without_a_url_is_not_checked(workbench_for, dialect):
    workbench_for(dialect)
    (check,) = verify(MODEL, TABLE, targets=["sql"], options=ExportOptions(dialect=dialect)).checks
    assert check.status == "not checked"
    assert "--db" in check.reason


def test_the_users_data_is_left_alone(server):
    table = server.new_table({"id": "integer", "n0": "double", "n1": "double"}, [(1, 2, 3)])
    catalogue = "SELECT table_schema, table_name FROM information_schema.tables ORDER BY 1, 2"
    before = server.execute(catalogue)
    assert check_file(server, server.sql(MODEL, table=table, view="new_view")).status == "passed"

    query = server.sql(MODEL, table=table)
    assert check_file(server, f"{query}; COMMIT; DELETE FROM {table}").status == "failed"
    inserting = query.replace("}\n", f"}}\nINSERT INTO {table} SELECT 2, 2, 2 FROM (\n", 1) + ") AS scores LIMIT 1"
    assert "read only" in check_file(server, inserting).reason.lower().replace("-", " ")
    assert list(server.execute(f"SELECT * FROM {table}").rows) == [(1, 2, 3)]
    assert server.execute(catalogue) == before


def test_an_account_with_no_rights_will_do_and_its_password_stays_secret(server, tmp_path):
    if server.dialect == "postgres":
        server.execute(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
    else:
        server.execute(f"CREATE USER reader@localhost IDENTIFIED BY '{PASSWORD}'")
    scheme, _, place = server.url.partition("://")
    place = place.partition("@")[2].replace("/main", "/")
    url = f"{scheme}://reader:{quote(PASSWORD, safe='')}@{place}"
    (tmp_path / "model.json").write_bytes(serialise(MODEL))
    (tmp_path / "rows.csv").write_text("n0,n1\n1,2\n")
    command = [sys.executable, "-c", "from gmdh_compile.cli import main; main()", "verify", "model.json", "rows.csv"]
    done = subprocess.run(
        [*command, "--to", "sql", "--json", "--db", url], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "s3cr" not in done.stdout + done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "rows.csv"]

    for wrong in (url.replace("word", "ward"), url + "-absent", url + "&s3cr%2Fet%40é%3Fword=1"):
        with pytest.raises(InputError, match="cannot connect") as raised:
            verify(MODEL, TABLE, targets=["sql"], database_url=wrong)
        assert "s3cr" not in "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cr/et@db/sales",
        "postgresql://me:12?s3cr@db/sales",
        "mariadb://me:s3cr#et@db/sales",
        "mariadb://me:[s3cr@db/sales",
        "mariadb://me:s3cr",
        "oracle://me:s3cr@db/sales",
        "host=db password=s3cr",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError) as raised:
        dialect_of(url)
    assert "s3cr" not in "".join(traceback.format_exception(raised.value, limit=0))
