"""The raw-value rule, on tables with the column types that people use."""

import subprocess

import numpy as np
import pytest
from msgspec.structs import replace

from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, NumericCategories, TextCategories
from gmdh_compile.network.graph import Feature, Head, Network
from gmdh_compile.verify.trial import EngineFailedError
from tests.support.engines import need_program
from tests.support.networks import model_of, random_model

GAP, UNSEEN = 77, 88


def showing(columns):
    """A model whose prediction is the sum of its columns: a number within ±1,000, or a category's position."""
    features = []
    for k, column in enumerate(columns):
        if isinstance(column, NumberColumn):
            features.append(Feature("scaled", k, (float(GAP), -1000.0, 1000.0, 0.0, 1.0)))
        else:
            features.append(Feature("lookup", k, tuple(map(float, [*range(column.missing_code), GAP, UNSEEN]))))
    head = Head(tuple(range(len(columns))), ((1.0,) * len(columns),), (0.0,), "none", None)
    return model_of(Network(tuple(columns), NumberTarget("y", 0.0, 1.0, 0.0, 1.0), tuple(features), (), head))


def assert_reads(db, cases):
    """Each case is a column, its type, and what each cell must be read as. One query checks them all."""
    columns = [replace(column, name=f"c{k}") for k, (column, _, _) in enumerate(cases)]
    zeros = [next(cell for cell, value in readings.items() if value == 0) for _, _, readings in cases]
    tried = [(k, cell, value) for k, (_, _, readings) in enumerate(cases) for cell, value in readings.items()]
    rows = [(n, *zeros[:k], cell, *zeros[k + 1 :]) for n, (k, cell, _) in enumerate(tried)]
    table = db.new_table({"id": "integer", **{f"c{k}": kind for k, (_, kind, _) in enumerate(cases)}}, rows)
    scores = db.scores(showing(columns), table)
    assert [(k, cell, row["prediction"]) for (k, cell, _), row in zip(tried, scores, strict=True)] == tried


NUMBER = NumberColumn("x", -5.0, 5.0)
SHARE = NumberColumn("x", 0.0, 1.0)
BOOLEAN = NumberColumn("x", 0.0, 1.0, boolean=True)
GAPS = dict.fromkeys([None, "", " ", "\t\xa0", "NA", "n/a", "NaN", " null ", "?"], GAP)
NUMERALS = {"0": 0, "12": 12, "-0.1": -0.1, "+3": 3, ".5": 0.5, "5.": 5, "1E2": 100, "007": 7, "\xa0 2.5\r\n": 2.5}
INFINITIES = {"inf": 1000, "-Infinity": -1000, "+INF": 1000}


def test_number_columns_of_any_type(db):
    assert_reads(
        db,
        [
            (NUMBER, "integer", {0: 0, -7: -7, 2**53 + 1: 1000, None: GAP}),
            (NUMBER, "decimal", {0: 0, 0.1: 0.1, -123.456: -123.456, None: GAP}),
            (NUMBER, "text", NUMERALS | GAPS | INFINITIES),
            (NUMBER, "lenient", {"0": 0, "4": 4, "na": GAP}),
            (SHARE, "double", {0: 0, 0.3: 0.3, None: GAP}),
            (SHARE, "boolean", {False: 0, True: 1, None: GAP}),
            (BOOLEAN, "boolean", {False: 0, True: 1, None: GAP}),
            (BOOLEAN, "bit", {0: 0, 1: 1, None: GAP}),
            (BOOLEAN, "text", {"0": 0, "1": 1, "TRUE": 1, " false": 0, "": GAP}),
        ],
    )


def test_categories_of_any_type(db):
    words = TextCategories("x", (("red", "Red "), ("NA",), ("café",), ("12",), ("?",)))
    grades = NumericCategories("x", (-1.0, 0.1, 7.0))
    exact = {"red": 0, "Red ": 0, "NA": 1, "café": 2, "?": 4, None: GAP, "": GAP, " \xa0": GAP}
    exact |= dict.fromkeys(["RED", "Red", "red ", "cafe", "na", "à"], UNSEEN)
    assert_reads(
        db,
        [
            (words, "text", exact),
            (words, "lenient", exact),
            (TextCategories("x", (("1",), ("12",), ("x",))), "integer", {1: 0, 12: 1, 3: UNSEEN, None: GAP}),
            (grades, "integer", {-1: 0, 7: 2, 0: UNSEEN, None: GAP}),
            (grades, "decimal", {-1: 0, 0.1: 1}),
            (grades, "text", {"-1.0": 0, "0.10": 1, "7e0": 2, "NA": GAP, "8": UNSEEN}),
            (NumericCategories("x", (0.0, 1.0)), "boolean", {False: 0, True: 1, None: GAP}),
            (TextCategories("x", (("No",), ("Yes",))), "boolean", {False: 0, True: 1, None: GAP}),
            (TextCategories("x", (("No",), ("Yes",))), "text", {"No": 0, "Yes": 1, "true": UNSEEN, "1": UNSEEN}),
        ],
    )


def test_other_text_in_a_number_column_is_an_error(db):
    strays = ["abc", "12abc", "1,5", "1 2", "-", ".", "e5", "1e", "0d", "false", "--1"]
    table = db.new_table({"id": "integer", "x": "text"}, list(enumerate(strays)))
    for column in (NUMBER, SHARE) if db.dialect == "postgres" else (NUMBER,):
        query = db.sql(showing([column]), table=table, keep=["id"])
        for row in range(len(strays)):
            with pytest.raises(EngineFailedError, match=r"not a number|Could not convert|invalid input syntax"):
                db.execute(f"SELECT * FROM ({query}) AS scores WHERE id = {row}")


@pytest.mark.parametrize("labels", [(False, True), (-1, 2**40), (0.5, 2.0), ("0", "1")], ids=repr)
def test_labels_keep_their_type(db, labels):
    network = showing([NUMBER]).network
    model = model_of(replace(network, target=ClassTarget("y", labels), head=replace(network.head, link="logistic")))
    first, second = db.scores(model, db.new_table({"id": "integer", "x": "double"}, [(0, -1), (1, 9)]))
    assert (first["prediction"], second["prediction"]) == labels
    has_booleans = db.dialect not in ("sqlite", "mariadb")
    expected = int if isinstance(labels[0], bool) and not has_booleans else type(labels[0])
    assert type(first["prediction"]) is expected
    assert first[f"probability_{labels[0]}"] == pytest.approx(1 / (1 + np.exp(-1)))
    assert (first["unfamiliar"], second["unfamiliar"], type(second["unfamiliar"])) == (0, 1, int)


@pytest.mark.parametrize("schema", ["", "CREATE TABLE data (x REAL, c TEXT);"], ids=["text", "typed"])
def test_a_csv_file_imported_by_sqlite(workbench_for, tmp_path, schema):
    model = showing([NUMBER, TextCategories("c", (("a",), ("b",)))])
    (tmp_path / "model.sql").write_text(workbench_for("sqlite").sql(model))
    (tmp_path / "data.csv").write_text("x,c\n" * (not schema) + '1.5,b\n,a\n2,\nNA,a\n" 3 ",z\n')
    script = f"{schema}\n.import --csv data.csv data\n.read model.sql\n"
    done = subprocess.run([need_program("sqlite3")], input=script, cwd=tmp_path, text=True, capture_output=True)
    assert done.stderr == ""
    assert done.stdout.split() == ["2.5|0", "77.0|0", "79.0|0", "77.0|0", "91.0|1"]


def test_an_absent_column_is_an_error_and_not_a_string(db):
    table = db.new_table({"id": "integer", "n0": "double"}, [(0, 1)])
    with pytest.raises(EngineFailedError, match="n1"):
        db.scores(random_model(0, numbers=2, categories=False), table)
