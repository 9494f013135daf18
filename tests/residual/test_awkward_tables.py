"""Tables on which a flexible model easily does worse than a linear one."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from gmdh_compile import ClassicGMDHRegressor, GMDHClassifier, GMDHRegressor, load
from gmdh_compile.cli import run
from gmdh_compile.network.columns import NumberColumn
from gmdh_compile.training.dataset import Batch
from gmdh_compile.training.repeats import find_repeats
from gmdh_compile.training.residual import trainer
from gmdh_compile.training.splits import held_out
from tests.residual.test_fits import rmse


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("rows", "columns"), [(100, 1000), (50, 300)])
def test_wide_noise_stays_near_the_prior(rng, rows, columns):
    x, y = rng.normal(size=(rows + 500, columns)), rng.integers(2, size=rows + 500)
    assert log_loss(y[rows:], GMDHClassifier().fit(x[:rows], y[:rows]).predict_proba(x[rows:])) < 0.8


@pytest.mark.parametrize("times", [2, 5])
def test_repeated_rows_neither_flatter_the_held_out_error_nor_spoil_the_model(rng, times, tmp_path, capsys):
    frame = pd.DataFrame(rng.normal(size=(3300, 4)), columns=list("abcd"))
    frame["y"] = frame.a + frame.b + rng.normal(size=len(frame)) > 0
    pd.concat([frame[:300]] * times).to_csv(tmp_path / "t.csv", index=False)
    assert run(["fit", f"{tmp_path}/t.csv", "-t", "y", "-o", f"{tmp_path}/m.json", "--json"]) == 0
    printed, model = json.loads(capsys.readouterr().out), load(tmp_path / "m.json")
    held = held_out(np.arange(300 * times), model.model_.training.evaluation.holdout).reshape(times, 300)
    assert (held == held[0]).all()
    assert printed["held_out"]["rows"] == held.sum() == 60 * times
    # The best possible is 0.42.
    assert log_loss(frame.y[300:], model.predict_proba(frame[300:])) < 0.48


@pytest.mark.parametrize("kind", ["few combinations", "other targets"])
def test_natural_repeats_are_left_alone(rng, kind):
    x = rng.integers(5, size=(3, 1000)) * 1.0 if kind == "few combinations" else np.tile(rng.random((3, 100)), 10)
    y = x.sum(axis=0) + (kind == "other targets") * rng.normal(size=1000)
    columns = [NumberColumn(name, 0.0, 4.0) for name in "abc"]
    assert not len(find_repeats(columns, Batch(np.arange(1000), x, y, np.ones(1000))).rows)


def test_the_difference_of_two_timestamps(rng):
    start, seconds = 1.7e9 + rng.uniform(0, 3e7, 2000), rng.uniform(60, 3600, 2000)
    x, truth = np.c_[start, start + seconds], np.sqrt(seconds)
    model = GMDHRegressor(max_neurons=12).fit(x[:1000], truth[:1000] + rng.normal(size=1000))
    familiar = model.unfamiliar(x) == 0
    assert rmse(model.predict(x)[familiar], truth[familiar]) < 0.4
    assert model.n_neurons_ <= 12
    assert model.verify(x).passed


@pytest.mark.parametrize("estimator", [GMDHRegressor(), ClassicGMDHRegressor()], ids=repr)
@pytest.mark.parametrize("sentinel", [999999, -1e30])
def test_one_sentinel_does_not_flatten_its_column(rng, estimator, sentinel):
    x = rng.normal(size=(3000, 3))
    truth = 3 * x[:, 0] + x[:, 1]
    x[5, 0] = sentinel
    model = estimator.fit(x[:1000], truth[:1000] + rng.normal(0, 0.3, 1000))
    assert rmse(model.predict(x[1000:]), truth[1000:]) < 0.3


def test_the_robust_loss_on_a_target_that_is_mostly_zero(rng):
    x = rng.normal(size=(2000, 3))
    truth = 100 * np.maximum(x[:, 0] - 1.2, 0)
    y = np.r_[1e7, truth[1:]]
    assert rmse(GMDHRegressor(loss="robust").fit(x, y).predict(x), truth) < 0.2 * truth.std()


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_that_a_uniform_sample_would_miss(rng, classes):
    x = rng.normal(size=(200_000, 4))
    rare = x[:, 1] > 3.5
    y = np.where(rare, 2, (classes == 3) * (x[:, 0] + rng.normal(size=len(x)) > 0))
    found = GMDHClassifier().fit(x, y).predict_proba(x)[:, -1]
    assert np.mean(found[rare] > 0.5) > 0.7
    assert found.sum() == pytest.approx(rare.sum(), rel=0.3)


@pytest.mark.parametrize("values", [("usual", "rare"), (0.0, 1.0)])
def test_a_value_that_a_uniform_sample_would_miss(rng, values, monkeypatch):
    monkeypatch.setattr(trainer, "SAMPLE_ROWS", 3000)
    rare = np.isin(np.arange(200_000), rng.choice(200_000, 12))
    X = pd.DataFrame({"a": rng.normal(size=len(rare)), "flag": np.take(values, rare * 1)})
    model = GMDHRegressor().fit(X, X.a + 50 * rare + rng.normal(0, 0.1, len(X)))
    assert rmse(model.predict(X[rare]), X.a[rare] + 50) < 1


def test_many_small_categories_do_nearly_as_well_as_logistic_regression(rng):
    codes = rng.integers(8, size=(3300, 30))
    y = rng.normal(0, 0.37, (8, 30))[codes, np.arange(30)].sum(axis=1) + rng.logistic(size=3300) > 0
    X = pd.DataFrame(np.char.add("level ", codes.astype(str))).add_prefix("c")
    models = GMDHClassifier(), make_pipeline(OneHotEncoder(), LogisticRegression(C=0.15))
    ours, linear = (log_loss(y[300:], model.fit(X[:300], y[:300]).predict_proba(X[300:])) for model in models)
    assert ours < 1.06 * linear
