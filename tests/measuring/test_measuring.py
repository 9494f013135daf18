import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.fitting import TOO_FEW_ROWS, fit
from gmdh_compile.measuring.importances import column_importances
from gmdh_compile.measuring.metrics import measure
from gmdh_compile.network.columns import NumberColumn, NumberTarget
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.scoring import score_table
from gmdh_compile.tables.frames import as_table
from gmdh_compile.training.classic import Classic
from gmdh_compile.training.preparation import Roles
from gmdh_compile.training.splits import held_out


def fitted(x, y, task="regression", weight=None, **options):
    extra = {"y": y} | ({} if weight is None else {"w": weight})
    roles = Roles("y", task, weight=None if weight is None else "w")
    return fit(as_table(x, extra=extra), roles, Classic(max_layers=2), **{"holdout_fraction": 0.2} | options)


def curved(rows):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 4))
    return x, x[:, 0] * x[:, 1] + x[:, 0] + rng.normal(0, 0.1, rows)


def test_number_metrics_equal_scikit_learns():
    y, predicted, weight = np.random.default_rng(0).random((3, 50))
    expected = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    assert measure(y, predicted[:, None], weight) == pytest.approx(
        {name: metric(y, predicted, sample_weight=weight) for name, metric in expected.items()}
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_class_metrics_equal_scikit_learns_with_tied_scores(classes):
    rng = np.random.default_rng(0)
    y, weight = rng.integers(classes, size=200), rng.random(200)
    probabilities = rng.dirichlet(np.ones(classes), 7)[rng.integers(7, size=200)]
    expected = {
        "log_loss": metrics.log_loss(y, probabilities, sample_weight=weight),
        "accuracy": metrics.accuracy_score(y, probabilities.argmax(axis=1), sample_weight=weight),
    }
    if classes == 2:
        expected["auc"] = metrics.roc_auc_score(y, probabilities[:, 1], sample_weight=weight)
    assert measure(y.astype(float), probabilities, weight) == pytest.approx(expected)


def test_undefined_metrics_are_left_out():
    assert measure(np.ones(3), np.zeros((3, 1)), np.ones(3)) == pytest.approx({"rmse": 1, "mae": 1})
    assert list(measure(np.ones(3), np.full((3, 2), 0.5), np.ones(3))) == ["log_loss", "accuracy"]


def test_the_delivered_model_is_the_one_that_was_measured():
    x, y = curved(1000)
    weight = np.linspace(0.5, 2, 1000)
    model = fitted(x, y, weight=weight).model
    evaluation = model.training.evaluation
    held = held_out(np.arange(1000), evaluation.holdout)
    predicted = score_table(lower(model.network), as_table(x[held])).values[:, 0]
    assert (model.training.rows, evaluation.rows, evaluation.refitted) == (800, 200, False)
    expected = metrics.root_mean_squared_error(y[held], predicted, sample_weight=weight[held])
    assert evaluation.metrics["rmse"] == pytest.approx(expected, rel=1e-12)
    assert evaluation.metrics["rmse"] < 0.2 < 0.8 < evaluation.baseline["rmse"]


def test_held_out_rows_play_no_part_in_the_model():
    x, y = curved(1000)
    model = fitted(x, y).model
    held = held_out(np.arange(1000), model.training.evaluation.holdout)
    x[held], y[held] = x[held] * 50, -y[held] * 50
    assert fitted(x, y).model.network == model.network


@pytest.mark.parametrize(("rows", "all_rows"), [(1000, True), (150, False)])
def test_a_refit_uses_every_row_and_keeps_the_trials_figures(rows, all_rows):
    x, y = curved(rows)
    model = fitted(x, y, all_rows=all_rows).model
    assert (model.training.rows, model.training.evaluation.rows) == (rows, rows // 5)
    assert model.training.evaluation.refitted
    assert model.network == fitted(x, y, holdout_fraction=0).model.network


def test_a_tiny_table_is_not_measured_and_says_so():
    result = fitted(*curved(20))
    assert (result.model.training.rows, result.model.training.evaluation) == (20, None)
    assert TOO_FEW_ROWS in result.notes


def test_a_large_holdout_is_measured_on_a_sample(monkeypatch):
    monkeypatch.setattr("gmdh_compile.measuring.evaluation.MAX_VALUES", 100)
    training = fitted(*curved(5000)).model.training
    assert training.rows == 4000
    assert 70 < training.evaluation.rows < 130


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("load", [load_diabetes, load_breast_cancer, load_wine])
def test_the_baseline_is_about_as_good_as_a_tuned_linear_model(load):
    x, y = load(return_X_y=True)
    numeric = load is load_diabetes
    evaluation = fitted(x, y, "regression" if numeric else "classification").model.training.evaluation
    held = held_out(np.arange(len(y)), evaluation.holdout)
    linear = RidgeCV(np.logspace(-3, 3, 13)) if numeric else LogisticRegressionCV(Cs=7, scoring="neg_log_loss")
    peer = make_pipeline(StandardScaler(), linear).fit(x[~held], y[~held])
    if numeric:
        expected = metrics.root_mean_squared_error(y[held], peer.predict(x[held]))
        assert evaluation.baseline["rmse"] == pytest.approx(expected, rel=0.02)
    else:
        expected = metrics.log_loss(y[held], peer.predict_proba(x[held]))
        assert evaluation.baseline["log_loss"] == pytest.approx(expected, abs=0.03)


def test_the_baseline_does_not_overfit_more_columns_than_rows():
    rng = np.random.default_rng(0)
    evaluation = fitted(rng.normal(size=(100, 200)), rng.normal(size=100)).model.training.evaluation
    assert evaluation.baseline["r2"] > -0.5


def test_importances_equal_shuffling_each_column_in_turn():
    columns = tuple(NumberColumn(name, -9, 9) for name in "abcd")
    features = tuple(Feature("scaled", k, (0, -9, 9, 0, 1)) for k in range(4))
    neurons = Neuron("product", (0, 1), (0.1, 1), (-2, 2)), Neuron("product", (4, 1), (0, 1), (-2, 2))
    head = Head((2, 3, 4, 5), ((1, 0.1, 1, 0.5),), (3,), "none", None)
    network = Network(columns, NumberTarget("y", -9, 9, 0, 1), features, neurons, head)
    rng, program = np.random.default_rng(0), lower(network)
    x = rng.normal(size=(4, 20_000))
    changes = []
    for column in range(4):
        shuffled = x.copy()
        rng.shuffle(shuffled[column])
        changes.append(np.square(run(program, shuffled).values - run(program, x).values).mean())
    importances = column_importances(network, x, 0)
    assert list(importances.values()) == pytest.approx(changes / np.sum(changes), abs=0.04)
    assert sum(importances.values()) == pytest.approx(1)


def test_fit_stores_importances_only_when_asked():
    x, y = curved(1000)
    importances = fitted(x, y, importances=True).model.training.importances
    assert [importances["x1"], importances["x2"]] == pytest.approx([2 / 3, 1 / 3], abs=0.08)
    assert fitted(x, y).model.training.importances == {}
