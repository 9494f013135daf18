"""What the default trainer promises, on synthetic tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import log_loss

from gmdh_compile import GMDHClassifier, GMDHRegressor, load
from gmdh_compile.cli import run
from gmdh_compile.tables import opening
from gmdh_compile.training.residual import trainer

FRESH = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def wavy(x):
    return np.sin(3 * x[:, 0] * x[:, 1]) + np.abs(x[:, 2]) + x[:, 0] / 2


def rmse(predicted, truth):
    return np.sqrt(np.mean((predicted - truth) ** 2))


def test_it_finds_a_smooth_function_far_below_the_noise(rng):
    x, fresh = rng.uniform(-1, 1, (3000, 6)), rng.uniform(-1, 1, (FRESH, 6))
    model = GMDHRegressor().fit(x, wavy(x) + rng.normal(0, 0.2, len(x)))
    assert rmse(model.predict(fresh), wavy(fresh)) < 0.05
    assert model.feature_importances_[3:].sum() < 0.01


@pytest.mark.parametrize("limit", [0, 1, 5, 20])
def test_max_neurons_bounds_all_classes_together(rng, limit):
    x = rng.uniform(-1, 1, (600, 3))
    model = GMDHClassifier(max_neurons=limit).fit(x, np.digitize(wavy(x), [-0.2, 0.3, 0.7, 1.2]))
    assert min(limit, 5) <= len(model.network_.neurons) == model.n_neurons_ <= limit


def test_a_linear_table_gets_a_model_that_one_can_read(rng):
    x = rng.normal(size=(2000, 8))
    model = GMDHRegressor().fit(x, 3 * x[:, 0] - x[:, 1] + rng.normal(size=len(x)))
    assert model.n_neurons_ <= 2
    assert rmse(model.predict(x), 3 * x[:, 0] - x[:, 1]) < 0.1


def test_threads_do_not_change_the_model_and_the_seed_does(rng):
    x = rng.uniform(-1, 1, (500, 3))
    one, three, other = (
        GMDHRegressor(n_jobs=jobs, random_state=seed).fit(x, wavy(x)).network_
        for jobs, seed in ((1, 0), (3, 0), (1, 1))
    )
    assert one == three != other


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_are_calibrated(rng, classes):
    x = rng.uniform(-1, 1, (6000 + FRESH, 3))
    truth = softmax(np.c_[2 * wavy(x), 1 + 0 * x[:, 0], 3 * x[:, 1], 3 * x[:, 2] ** 2][:, :classes], axis=1)
    y = np.sum(truth.cumsum(axis=1) < rng.random((len(x), 1)), axis=1)
    found = GMDHClassifier().fit(x[FRESH:], y[FRESH:]).predict_proba(x[:FRESH]).ravel()
    for tenth in np.array_split(np.argsort(found), 10):
        assert found[tenth].mean() == pytest.approx(truth[:FRESH].ravel()[tenth].mean(), abs=0.025)


def test_weights_decide_between_rows_that_disagree(rng):
    x = np.tile(rng.uniform(-1, 1, (1500, 3)), (2, 1))
    second = np.arange(len(x)) >= 1500
    model = GMDHRegressor().fit(x, wavy(x) + 2 * second, sample_weight=np.where(second, 3, 1))
    assert np.mean(model.predict(x) - wavy(x)) == pytest.approx(1.5, abs=0.05)


def test_the_robust_loss_ignores_gross_errors(rng):
    x = rng.uniform(-1, 1, (2000, 3))
    y = wavy(x) + rng.normal(0, 0.1, len(x)) + 1000 * (rng.random(len(x)) < 0.05)
    assert rmse(GMDHRegressor(loss="robust").fit(x, y).predict(x), wavy(x)) < 0.08
    assert rmse(GMDHRegressor().fit(x, y).predict(x), wavy(x)) > 10


def test_twenty_rows_do_as_well_as_ridge(rng):
    errors = []
    for _ in range(10):
        x = rng.normal(size=(20 + FRESH, 4))
        y = x[:, 0] - x[:, 1] / 2 + rng.normal(0, 0.5, len(x))
        errors.append([rmse(m.fit(x[:20], y[:20]).predict(x[20:]), y[20:]) for m in (GMDHRegressor(), RidgeCV())])
    ours, ridge = np.mean(errors, axis=0)
    assert ours < 1.1 * ridge


def test_a_product_hidden_among_a_thousand_columns(rng):
    x = rng.normal(size=(2000 + FRESH, 1000))
    truth = x[:, 700] * x[:, 30] + x[:, 5] ** 2
    model = GMDHRegressor().fit(x[FRESH:], truth[FRESH:] + rng.normal(0, 0.3, 2000))
    assert rmse(model.predict(x[:FRESH]), truth[:FRESH]) < 0.25


def test_many_weak_columns_do_as_well_as_ridge(rng):
    x = rng.normal(size=(1000 + FRESH, 400))
    y = x @ rng.normal(size=400) / 20 + rng.normal(size=len(x))
    models = GMDHRegressor(), RidgeCV(np.logspace(0, 4, 9))
    ours, ridge = (rmse(model.fit(x[FRESH:], y[FRESH:]).predict(x[:FRESH]), y[:FRESH]) for model in models)
    assert ours < 1.03 * ridge < 0.95 * y.std()


def test_a_class_of_one_percent_does_as_well_as_logistic_regression(rng):
    losses = []
    for x in rng.normal(size=(8, 25_000, 8)):
        y = 1.5 * x[:, 0] - x[:, 1] - 6.1 + rng.logistic(size=len(x)) > 0
        models = GMDHClassifier(), LogisticRegression()
        losses.append([log_loss(y[5000:], m.fit(x[:5000], y[:5000]).predict_proba(x[5000:])) for m in models])
    ours, linear = np.mean(losses, axis=0)
    assert ours < 1.03 * linear


def shops(rng, rows):
    shop, x = rng.integers(5000, size=rows), rng.normal(size=rows)
    truth = 2 * x + rng.normal(size=5000)[shop]
    return pd.DataFrame({"x": x, "shop": np.char.add("s", shop.astype(str))}), truth, truth + rng.normal(size=rows)


def test_5000_levels_come_near_the_best_possible_error(rng):
    X, truth, y = shops(rng, 20_000)
    # With about four rows a level, the posterior leaves a quarter of a level's variance.
    assert rmse(GMDHRegressor().fit(X, y).predict(X), truth) < 0.5


def test_category_means_use_all_rows(rng, monkeypatch):
    monkeypatch.setattr(trainer, "SAMPLE_ROWS", 10_000)
    X, truth, y = shops(rng, 200_000)
    assert rmse(GMDHRegressor().fit(X, y).predict(X), truth) < 0.18


@pytest.mark.parametrize("loss", ["squared", "robust", "classes"])
def test_rows_beyond_the_sample_improve_the_coefficients(rng, loss, monkeypatch):
    monkeypatch.setattr(trainer, "SAMPLE_ROWS", 3000)
    x = rng.uniform(-1, 1, (100_000, 3))
    y = wavy(x) + rng.logistic(0, 0.3, len(x))

    def error(rows):
        if loss == "classes":
            model = GMDHClassifier().fit(x[:rows], y[:rows] > 0.5)
            return rmse(model.predict_proba(x)[:, 1], 1 / (1 + np.exp((0.5 - wavy(x)) / 0.3)))
        return rmse(GMDHRegressor(loss=loss).fit(x[:rows], y[:rows]).predict(x), wavy(x))

    assert error(len(x)) < 0.9 * error(3000)


@pytest.mark.parametrize("method", ["residual", "classic"])
def test_a_streamed_file_sorted_by_its_target_is_as_good_as_a_shuffled_one(rng, method, monkeypatch, tmp_path):
    monkeypatch.setattr(trainer, "SAMPLE_ROWS", 5000)
    monkeypatch.setattr(opening, "MEMORY_BYTES", 0)
    x = rng.uniform(-1, 1, (60_000, 3))
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=wavy(x) + rng.normal(0, 0.2, len(x)))
    errors = []
    for rows in (frame, frame.sort_values("y")):
        rows.to_parquet(tmp_path / "t.parquet", index=False)
        assert run(["fit", f"{tmp_path}/t.parquet", "-t", "y", "--method", method, "-o", f"{tmp_path}/m.json"]) == 0
        errors.append(rmse(load(tmp_path / "m.json").predict(frame), frame.y))
    assert errors[1] < errors[0] * (1.01 if method == "residual" else 1.05) < 0.3


def test_well_separated_classes_are_not_left_underconfident():
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    model = GMDHClassifier(max_neurons=16).fit(X[order[:900]], y[order[:900]])
    found = model.predict_proba(X[order[900:]])
    assert found.max(axis=1).mean() == pytest.approx(np.mean(found.argmax(axis=1) == y[order[900:]]), abs=0.015)
