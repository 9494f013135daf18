import pickle

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import NumberColumn, TextCategories
from gmdh_compile.network.graph import Head, Network
from gmdh_compile.network.model import Model
from gmdh_compile.tables.blocks import LocalBlocks
from gmdh_compile.tables.fingerprint import is_training_table
from gmdh_compile.tables.frames import as_table
from gmdh_compile.training.preparation import Roles, prepare
from gmdh_compile.training.splits import held_out
from gmdh_compile.training.survey import holding_out
from tests.tables.helpers import MODEL, as_csv, prepared, rows_of, table_of

N = 200
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(2, N))
ROW = np.arange(N)


def beside(column, name="a", y=Y, **roles):
    return prepared(as_table({name: column, "x": X[: len(column)], "y": y[: len(column)]}), **roles)


@pytest.mark.parametrize(
    ("name", "column", "reason", "identifier"),
    [
        ("line", ROW + 1, "row counter", True),
        ("customer", ROW + 50_000, "row counter", True),
        ("Unnamed: 0", ROW, "row counter", False),
        ("PassengerId", RNG.permutation(N) * 7, "identifier", True),
        ("email", [f"user{k}@example.org" for k in ROW], "identifier", True),
        ("comment", [f"{k} " + "word " * 30 for k in ROW], "free text", False),
        ("a", [3.5] * N, "constant", False),
        ("a", ["x", "X "] * (N // 2), "constant", False),
        ("a", pd.date_range("2020-01-01", periods=N), "dates", False),
        ("a", ["31/01/2024", "01/02/2024"] * (N // 2), "dates", False),
    ],
)
def test_left_out_with_the_reason_and_the_way_to_overrule(name, column, reason, identifier):
    result = beside(column, name, holdout=0.2)
    (left_out,) = result.left_out
    assert (left_out.name, left_out.identifier) == (name, identifier)
    assert any(repr(name) in note and reason in note and "--use" in note for note in result.notes)
    assert [c.name for c in beside(column, name, use=(name,)).dataset.columns] == [name, "x"]


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("built", ROW[:60] + 1950),
        ("day", ROW),
        ("rank", RNG.permutation(N)),
        ("income", RNG.permutation(N) * 137),
        ("store_id", ROW % 20),
        ("acid", RNG.permutation(N) * 3),
        ("flag", ["x", ""] * (N // 2)),
        ("flag", [1, None] * (N // 2)),
    ],
)
def test_real_inputs_stay(name, column):
    assert beside(column, name).left_out == ()


def test_a_counter_stays_in_an_array_or_when_it_is_all_there_is():
    assert prepared(as_table(np.c_[ROW, X], extra={"y": Y})).left_out == ()
    assert prepared(as_table({"id": ROW, "y": Y})).left_out == ()


def test_an_empty_column_and_an_ignored_one():
    result = prepared(as_table({"a": [None] * N, "b": ["1"] * (N - 1) + ["oops"], "x": X, "y": Y}), ignore=("B",))
    assert [(c.name, c.reason) for c in result.left_out] == [("a", "no values"), ("b", "named by --ignore")]
    assert result.offered == ("a", "b", "x")


def test_spellings_are_merged_commonest_first():
    (column, _) = beside(["red", "RED ", "RED ", "None", "NA", " "]).dataset.columns
    assert column == TextCategories("a", (("NA",), ("None",), ("RED ", "red", "RED")))


@pytest.mark.parametrize(
    ("column", "y"),
    [
        (Y, Y),
        (np.round(Y * -1.8 + 32, 3), Y),
        (np.where(ROW % 9, Y, np.nan), Y),
        (np.where(Y > 0, "won", "lost"), (Y > 0).astype(int)),
    ],
)
def test_a_copy_of_the_target_is_pointed_out(column, y):
    assert [note[:3] for note in beside(column, y=y).notes if "copy of the target" in note] == ["'a'"]


def test_a_strong_input_is_no_copy():
    assert not any("copy" in note for note in beside(Y + 0.02 * X).notes)


@pytest.mark.parametrize(
    ("cells", "roles", "labels"),
    [
        (["1", "0"], {}, (0, 1)),
        (["1.0", "0.0"], {}, (0.0, 1.0)),
        (["True", "False", "NA"], {}, (False, True)),
        (["TRUE", "FALSE", "NA"], {}, ("FALSE", "TRUE")),
        (["yes ", "Yes", "yes ", "No"], {}, ("No", "yes")),
        (["02", "01"], {}, ("01", "02")),
        (["10", "9", "-1"], {"task": "classification"}, (-1, 9, 10)),
        (["2.5", "1"], {"categorical": ("y",)}, (1.0, 2.5)),
    ],
)
def test_labels_keep_their_type_and_spelling(tmp_path, cells, roles, labels):
    result = prepared(table_of(tmp_path, as_csv([["x", "y"], *zip(X.tolist(), cells * 3, strict=False)])), **roles)
    assert repr(result.dataset.target.labels) == repr(labels)
    assert sum(result.dataset.class_counts) == 3 * sum(cell != "NA" for cell in cells)
    assert rows_of(result.dataset.batches).y[0] == len(labels) - 1
    assert any(note.startswith("Task: classification") for note in result.notes) == (not roles)


@pytest.mark.parametrize(("y", "task"), [(ROW % 6, None), (ROW % 2, "regression")])
def test_other_numbers_mean_regression(y, task):
    result = beside(X**2, y=y, task=task)
    assert (result.dataset.target.mean, result.dataset.target.spread) == pytest.approx((y.mean(), y.std()))
    assert any(note.startswith("Task: regression") for note in result.notes) == (task is None)


def test_statistics_across_blocks_are_weighted_and_survive_a_large_mean():
    y, w = 1e9 + np.sort(RNG.normal(size=40_000)), RNG.random(40_000)
    target = prepared(as_table({"x": w * y, "y": y, "w": w}), weight="w").dataset.target
    assert target.mean == pytest.approx(np.average(y, weights=w), rel=1e-15)
    assert target.spread == pytest.approx(np.cov(y - 1e9, aweights=w, ddof=0) ** 0.5, rel=1e-6)


def test_rows_without_target_or_weight_are_dropped_and_counted():
    table = as_table({"x": [1, 900, -900, 2, np.inf], "y": [5, None, 70, 6, 7], "w": [1, 1, 0, 2, 1]})
    result = prepared(table, weight="w")
    assert rows_of(result.dataset.batches).rows.tolist() == [0, 3, 4]
    assert result.dataset.columns == (NumberColumn("x", 1, 2),)
    assert result.notes[1:] == ("Dropped 1 row with no value for 'y'.", "Dropped 1 row with a weight of zero.")


def test_held_out_rows_shape_nothing():
    held = held_out(ROW, beside(X, holdout=0.25).holdout)
    frame = {"x": np.where(held, 1e6, X), "c": np.where(held, "new", ROW % 2), "y": np.where(held, -1e6, Y)}
    result = prepared(as_table(frame), holdout=0.25, categorical=("c",))
    assert result.dataset.columns == (
        NumberColumn("x", X[~held].min(), X[~held].max()),
        TextCategories("c", (("0",), ("1",))),
    )
    assert result.dataset.target.mean == pytest.approx(Y[~held].mean())
    assert rows_of(result.held_out).rows.tolist() == ROW[held].tolist()
    assert rows_of(result.dataset.batches).rows.tolist() == ROW[~held].tolist()


def test_a_rare_class_stays_in_training():
    rare = ROW[held_out(ROW, beside(X, holdout=0.2).holdout)][:2]
    result = beside(X**2, y=np.isin(ROW, rare), holdout=0.2)
    assert result.holdout.spared == tuple(rare)
    assert result.dataset.class_counts[1] == 2


def test_the_held_out_share_is_capped(monkeypatch):
    monkeypatch.setattr(holding_out, "MAX_HELD_OUT_ROWS", 10)
    assert beside(X, holdout=0.2).holdout.fraction == 0.05


def test_coded_labels_and_a_control_table():
    table, control = as_table({"c": ["a", "b", "a"], "y": [0, 2, 2]}), as_table({"c": ["B", "z"], "y": [1, 0]})
    dataset = prepare(table, Roles("y", labels=("p", "q", "r")), 0.0, 0, 1, control).dataset
    assert dataset.class_counts == (1, 0, 2)
    assert (rows_of(dataset.control).x.tolist(), rows_of(dataset.control).y.tolist()) == ([[1, 3]], [1, 0])


def test_many_categories_and_many_columns():
    zones = [f"z{k}" for k in RNG.permutation(10_000) % 5000]
    assert len(prepared(as_table({"zone": zones, "y": RNG.normal(size=10_000)})).dataset.columns[0].levels) == 5000
    wide = prepared(as_table(RNG.normal(size=(1200, 1000)), extra={"y": RNG.normal(size=1200)})).dataset
    assert (len(wide.columns), list(wide.batches.gather(len))) == (1000, [300] * 4)


def test_unique_text_past_the_limit_is_still_only_left_out():
    n = 120_000
    result = prepared(as_table({"key": [f"k{k}" for k in range(n)], "x": np.arange(n) % 7, "y": np.arange(n)}))
    assert [(column.name, column.identifier) for column in result.left_out] == [("key", True)]


@pytest.mark.parametrize(
    ("columns", "roles", "message"),
    [
        ({"price": X}, {"target": "prise"}, "^the table has no column 'prise'; did you mean 'price'\\?$"),
        ({}, {"ignore": ("zzz",)}, "no column 'zzz'; it has 'x', 'y'"),
        ({}, {"ignore": ("y",)}, "cannot also be ignored"),
        ({"y": [4.0] * N}, {"holdout": 0.2}, "'y' is constant: it is 4 in every row"),
        ({"y": ["a", "A"] * 100}, {}, "'y' is constant: it has only one class"),
        ({"y": [""] * N}, {"holdout": 0.2}, "'y' is empty in every row"),
        ({"x": [], "y": []}, {}, "no rows"),
        ({"y": ["2024-01-01"] * N}, {}, "holds dates"),
        ({"y": ["a", "b"] * 100}, {"task": "regression"}, "row 0 .* 'a' is not a number"),
        ({"y": np.where(ROW == 7, np.inf, Y)}, {}, "row 7 .*'y': inf is beyond the limit"),
        ({"x": np.where(ROW == 7, -1e200, X)}, {}, "row 7 .*'x': -1e\\+200 is beyond the limit"),
        ({"w": ROW - 1}, {"weight": "w"}, "row 0 .*'w': a weight must be"),
        ({"w": ROW * 0}, {"weight": "w"}, "weight of zero"),
        ({"x": ROW * 0}, {}, "no column to learn from; 'x' is left out \\(constant"),
        ({"x": np.arange(1001), "y": np.arange(1001)}, {"task": "classification"}, "limit of 1,000 classes"),
        ({"x": np.arange(50_001), "y": np.arange(50_001)}, {"categorical": ("x",)}, "limit of 50,000 categories"),
    ],
)
def test_clear_refusals(columns, roles, message):
    with pytest.raises(InputError, match=message):
        prepared(as_table({"x": X, "y": Y} | columns), **roles)


def test_every_pass_can_be_sent_to_another_process(monkeypatch):
    for method in ("map", "gather"):
        original = getattr(LocalBlocks, method)
        sent = lambda self, function, original=original: original(self, pickle.loads(pickle.dumps(function)))  # noqa: E731
        monkeypatch.setattr(LocalBlocks, method, sent)
    assert sum(beside(["a", "b"] * 100, y=ROW == 3, holdout=0.2).dataset.class_counts) in range(155, 166)


def test_the_fingerprint_tells_the_training_table_from_others(tmp_path):
    frame = pd.DataFrame({"x": np.where(ROW % 7, ROW % 2, np.nan), "c": ["a", "b"] * 100, "unused": X, "y": Y > 0})
    result = prepared(as_table(frame), holdout=0.2)
    network = Network(result.dataset.columns[:2], result.dataset.target, (), (), Head((), ((),), (0.0,), "none", None))
    model = Model(network, structs.replace(MODEL.training, offered=result.offered, fingerprint=result.fingerprint))
    resaved = frame[["y", "c", "x"]].assign(c=frame.c.str.upper()).to_csv(sep=";", decimal=",")
    assert is_training_table(model, table_of(tmp_path, resaved))
    edited = frame.copy()
    edited.loc[150, "x"] = 1
    swapped = frame.iloc[[0, 2, 1, *ROW[3:]]]
    for other in (edited, swapped, frame[:-1], frame.assign(y=~frame.y), frame.assign(c="a"), frame.drop(columns="y")):
        assert not is_training_table(model, as_table(other))
