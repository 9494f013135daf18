import io
import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.errors import InputError
from gmdh_compile.network.model import LeftOut
from gmdh_compile.network.model_file import serialise
from gmdh_compile.scoring import score_table, write_predictions
from gmdh_compile.tables.frames import as_table
from tests.support.networks import random_model
from tests.tables.helpers import MODEL, as_csv, predicted, table_of

ONE_ROW = {"price": [1], "city": ["Bern"], "member": [False]}


def test_kept_keys_come_out_as_they_went_in(tmp_path):
    keys = ["007", "1.50", "12345678901234567890", " pad ", "NA", "", 'a "b",\r\nc', "1e5", "東京", "=1+1", "-5"]
    text = as_csv([["Key", *ONE_ROW], *([key, "1.0", "Bern", "false"] for key in keys)], delimiter=";")
    rows, notes = predicted(table_of(tmp_path, text), keep=["key", "price"])
    assert rows == [["Key", "price", "prediction", "unfamiliar"], *([key, "1.0", "11", "0"] for key in keys)]
    assert "'Key' look like spreadsheet formulas" in notes


def test_identifiers_are_kept_by_default_where_the_table_has_them():
    left_out = (LeftOut("id", "", True), LeftOut("absent", "", True), LeftOut("day", ""))
    model = structs.replace(MODEL, training=structs.replace(MODEL.training, left_out=left_out))
    rows, _ = predicted(as_table(ONE_ROW | {"id": [4], "day": [1]}), model, keep=None)
    assert rows == [["id", "prediction", "unfamiliar"], ["4", "11", "0"]]


def test_a_kept_column_gives_way_to_our_names():
    rows, notes = predicted(as_table(ONE_ROW | {"Prediction": ["old"]}), keep=["Prediction"])
    assert rows == [["input_Prediction", "prediction", "unfamiliar"], ["old", "11", "0"]]
    assert "written as 'input_Prediction'" in notes


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        ((False, True), ["False", "True"]),
        ((-1, 2, 10), ["-1", "2", "10"]),
        ((0.0, 1.5), ["0.0", "1.5"]),
        (("+", "<=50K", 'a,"b"'), ["+", "<=50K", 'a,"b"']),
        (("=1+1", "@SUM(A1)"), ["'=1+1", "'@SUM(A1)"]),
    ],
)
def test_labels_and_exact_probabilities(labels, written):
    model = random_model(1, classes=len(labels), categories=False)
    target = structs.replace(model.network.target, labels=labels)
    model = structs.replace(model, network=structs.replace(model.network, target=target))
    rng = np.random.default_rng(0)
    table = as_table({column.name: rng.uniform(column.low, column.high, 300) for column in model.network.columns})
    expected = score_table(lower(model.network), table)
    (header, *rows), _ = predicted(table, model)
    assert header == ["prediction", *(f"probability_{label}" for label in labels), "unfamiliar"]
    assert [row[0] for row in rows] == [written[k] for k in expected.classes]
    assert [list(map(float, row[1:-1])) for row in rows] == expected.values.tolist()


def test_unfamiliar_rows_and_respellings_are_reported():
    table = as_table({"price": [1, 1e9, np.inf, None], "city": ["bern", "Oslo", "Bern", ""], "member": [0] * 4})
    rows, notes = predicted(table)
    assert rows[1:] == [["11", "0"], ["9000", "2"], ["9010", "1"], ["12", "0"]]
    assert "2 of 4 rows had unfamiliar values" in notes
    assert "in 'price' (2), 'city' (1)." in notes
    assert "'bern' to 'Bern'" in notes


def test_a_header_alone_gives_a_header(tmp_path):
    assert predicted(table_of(tmp_path, "price,city,member\n")) == (
        [["prediction", "unfamiliar"]],
        "The table has no rows.",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cost,other\n1,2\n", "no columns 'price', 'city', 'member'"),
        ("prices,city,member\n1,Bern,1\n", "did you mean 'prices'"),
        ("Price,PRICE,city,member\n1,2,Bern,1\n", "2 columns named 'price'"),
        ("price,city,member\nlots,Bern,1\n", "row 2 .* 'lots' is not a number"),
    ],
)
def test_nothing_is_written_for_a_table_that_does_not_fit(tmp_path, text, message):
    out = io.BytesIO()
    with pytest.raises(InputError, match=message):
        write_predictions(MODEL, table_of(tmp_path, text), out)
    assert out.getvalue() == b""


def test_predicting_from_csv_imports_nothing_slow(tmp_path):
    (tmp_path / "model.json").write_bytes(serialise(MODEL))
    (tmp_path / "data.csv").write_text('id;price;city;member\n"a,b";1,5;bern;true\n\nc;NA;;\n')
    script = (
        "import sys; from gmdh_compile.cli import run; run(['predict', 'model.json', 'data.csv', '--keep', 'id']);"
        "print({'pandas', 'scipy', 'sklearn'} & sys.modules.keys())"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["id,prediction,unfamiliar", '"a,b",111.5,0', "c,12,0", "set()"]


def test_a_column_that_is_empty_in_every_row_is_named():
    _, notes = predicted(as_table({"price": [np.nan, np.nan], "city": ["", None], "member": [False, None]}))
    assert "No row has a value for 'price', 'city', which" in notes
