"""The classic trainer, through its estimators."""

import runpy
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gmdh_compile import ClassicGMDHClassifier, ClassicGMDHRegressor, InputError, load
from gmdh_compile.training.classic import method
from gmdh_compile.training.classic.neurons import rank
from gmdh_compile.training.classic.splitting import k_folds

EXAMPLES = Path(__file__).parents[2] / "examples"


def table(rows, columns=6, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, max(columns, 4)))
    y = x[:, 0] * x[:, 1] + x[:, 2] ** 2 + np.sin(2 * x[:, 3]) + noise * rng.normal(size=rows)
    return x[:, :columns], y


def rmse(model, x, y):
    return np.sqrt(np.mean((model.predict(x) - y) ** 2))


def history(model):
    return model.model_.training.history


def by_the_book(x, y, folds, layers, width):
    """Each layer's best control error, with a design matrix and an SVD for every candidate and fold."""
    pools, best = [x.T] * len(folds), []
    for _ in range(layers):
        candidates = []
        for i, j in combinations(range(len(pools[0])), 2):
            outputs, misses = [], []
            for pool, control in zip(pools, folds, strict=True):
                a, b = pool[i], pool[j]
                design = np.column_stack([a**0, a, b, a * a, b * b, a * b])
                outputs.append(design @ np.linalg.lstsq(design[~control], y[~control])[0])
                misses += list((outputs[-1] - y)[control])
            candidates.append((np.sqrt(np.mean(np.square(misses))), outputs))
        errors, outputs = zip(*sorted(candidates, key=lambda candidate: candidate[0])[:width], strict=True)
        best.append(errors[0])
        pools = np.swapaxes(outputs, 0, 1)
    return best


BOOK = {"functions": "quadratic2", "neurons_per_layer": 6, "max_layers": 3}


def test_layers_are_those_of_the_textbook_algorithm():
    x, y = table(500)
    model = ClassicGMDHRegressor(control_rows="last", control_fraction=0.3, **BOOK).fit(x, y)
    expected = by_the_book(x, y, [np.arange(500) >= 350], 3, 6)
    np.testing.assert_allclose([layer.control_error for layer in history(model)], expected, rtol=1e-8)
    assert [(layer.candidates, layer.neurons) for layer in history(model)] == [(15, 6)] * 3
    assert rmse(model, x[350:], y[350:]) == pytest.approx(expected[-1], rel=1e-8)
    # The history is of the neurons, before the answer is clamped to the target's range.
    assert 0.999 < rmse(model, x[:350], y[:350]) / history(model)[-1].training_error < 1 + 1e-8


@pytest.mark.parametrize(("rows", "folds", "used"), [(300, 3, 3), (80, None, 5)])
def test_no_layer_sees_the_fold_that_judges_it(rows, folds, used):
    x, y = table(rows)
    model = ClassicGMDHRegressor(folds=folds, **BOOK).fit(x, y)
    masks = [split.controls(np.arange(rows)) for split in k_folds(used, 0)[:-1]]
    assert (np.sum(masks, axis=0) == 1).all()
    np.testing.assert_allclose([layer.control_error for layer in history(model)], by_the_book(x, y, masks, 3, 6))
    assert rmse(model, x, y) == pytest.approx(history(model)[-1].training_error)


def test_a_control_set_of_the_users_own():
    x, y = table(500)
    model = ClassicGMDHRegressor(**BOOK).fit(x[:400], y[:400], control=(x[400:] * 0.9, y[400:]))
    expected = by_the_book(np.vstack([x[:400], x[400:] * 0.9]), y, [np.arange(500) >= 400], 3, 6)
    assert expected[2] > expected[1]
    np.testing.assert_allclose([layer.control_error for layer in history(model)], expected[:2])
    with pytest.raises(InputError, match="control set of your own"):
        ClassicGMDHRegressor(folds=3).fit(x, y, control=(x, y))


def test_a_weight_counts_as_repeats():
    (x, y), control = table(300), table(100, seed=1)
    weight = np.random.default_rng(0).integers(1, 4, 300)
    weighted = ClassicGMDHRegressor(**BOOK).fit(x, y, weight, control)
    repeated = ClassicGMDHRegressor(**BOOK).fit(x.repeat(weight, axis=0), y.repeat(weight), control=control)
    np.testing.assert_allclose(weighted.predict(x), repeated.predict(x), atol=1e-8)


def spans(model):
    """How many layers back each neuron's inputs lie, and whether they are features."""
    network = model.network_
    depths, features = network.depths(), len(network.features)
    pairs = zip(network.neurons, depths[features:], strict=True)
    return {(depth - depths[node] > 1, node < features) for neuron, depth in pairs for node in neuron.inputs}


@pytest.mark.parametrize(
    ("connections", "skips_to_features", "skips_to_neurons"),
    [("previous", False, False), ("previous+inputs", True, False), ("any", True, True)],
)
def test_each_connection_mode_has_its_own_wiring(connections, skips_to_features, skips_to_neurons):
    found = spans(ClassicGMDHRegressor(connections=connections, neurons_per_layer=4).fit(*table(2000)))
    assert ((True, True) in found, (True, False) in found) == (skips_to_features, skips_to_neurons)


@pytest.mark.parametrize(
    ("connections", "candidates"), [("previous", [15, 3, 3]), ("previous+inputs", [15, 21, 21]), ("any", [15, 21, 30])]
)
def test_each_connection_mode_has_its_own_pool(connections, candidates):
    settings = BOOK | {"neurons_per_layer": 3, "connections": connections}
    x, _ = table(2000)
    model = ClassicGMDHRegressor(**settings).fit(x, x @ [6, 5, 4, 3, 2, 1])
    assert [layer.candidates for layer in history(model)] == candidates


def test_inputs_stay_within_reach_of_a_narrow_network():
    x = np.random.default_rng(0).uniform(-1, 1, (2000, 6))
    y = x @ [32, 16, 8, 4, 2, 1]
    errors = {
        connections: rmse(ClassicGMDHRegressor(connections=connections, neurons_per_layer=1).fit(x, y), x, y)
        for connections in ("previous", "previous+inputs")
    }
    assert errors["previous"] > 5
    assert errors["previous+inputs"] < 0.7


def test_an_exact_quadratic_is_one_neuron():
    x, _ = table(200)
    x += [2000, 0, 0, 0, 0, 0]
    y = 3 + x[:, 4] * (x[:, 0] - 2000) - 2 * (x[:, 0] - 2000) ** 2
    model = ClassicGMDHRegressor().fit(x, y)
    assert model.n_neurons_ == 1
    assert rmse(model, x, y) < 1e-11
    assert history(model)[0].control_error < 1e-11


def test_threads_do_not_change_the_model():
    x, y = table(40_000)
    one, three = (ClassicGMDHRegressor(n_jobs=jobs).fit(x, y) for jobs in (1, 3))
    assert one.network_ == three.network_
    assert rmse(one, x, y) < 0.2


def test_ties_keep_the_first_of_each_function():
    errors = np.array([[3, 2, 2 - 1e-14, 1, 5, 4], [1, 0.5, 0.5 - 1e-14, 0.5, np.nan, 9]])
    assert rank(errors, 6, 2.0).tolist() == [3, 1, 0]


@pytest.mark.parametrize("seed", range(4))
def test_titanic_has_a_small_network_with_moderate_coefficients(seed):
    people = pd.read_csv(EXAMPLES / "titanic.csv")
    X, y = people.drop(columns="Survived"), people["Survived"]
    model = ClassicGMDHClassifier(random_state=seed).fit(X, y)
    assert 3 <= model.n_neurons_ <= 25
    assert max(abs(p) for neuron in model.network_.neurons for p in neuron.params) < 1000
    text = model.equations()
    assert "Sex{Male}" in text
    assert "}^2" not in text
    assert text.splitlines()[-1].startswith("Survived{Yes} = ")
    rates = (y == "Yes").groupby([X[name] for name in X]).transform("mean")
    assert np.abs(model.predict_proba(X)[:, 1] - rates).mean() < 0.03


def test_the_titanic_file_is_the_published_counts():
    rows = list(runpy.run_path(str(EXAMPLES / "titanic.py"))["people"]())
    assert rows == list(pd.read_csv(EXAMPLES / "titanic.csv").itertuples(index=False, name=None))
    assert (len(rows), sum(row[-1] == "Yes" for row in rows)) == (2201, 711)


def test_many_classes_one_of_them_rare():
    x, _ = table(1500)
    y = np.where(np.hypot(x[:, 0], x[:, 1]) < 0.7, "inside", np.where(x[:, 2] > 0, "above", "below"))
    y[:3] = "rare"
    model = ClassicGMDHClassifier().fit(x, y)
    probabilities = model.predict_proba(x * 1e9)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities.min() > 0
    assert model.score(x, y) > 0.9


def test_one_column():
    x = np.linspace(-2, 2, 300)[:, None]
    y = (x[:, 0] ** 2 - 1) ** 2
    assert rmse(ClassicGMDHRegressor().fit(x, y), x, y) < 0.1


@pytest.mark.parametrize("products", [method.MAX_PRODUCTS, 50**2])
def test_a_thousand_columns(products, monkeypatch):
    monkeypatch.setattr(method, "MAX_PRODUCTS", products)
    x, _ = table(300, 1000)
    y = x[:, 17] + x[:, 900] ** 2
    model = ClassicGMDHRegressor().fit(x, y)
    assert [column.name for column in model.network_.columns] == ["x18", "x901"]
    assert history(model)[0].candidates == (500_500 if products > 50**2 else 1275)


@pytest.mark.parametrize("rows", [2, 3, 10])
@pytest.mark.parametrize("functions", ["quadratic", ("linear", "asymptotic")])
def test_a_few_rows_give_bounded_answers(rows, functions):
    x, y = table(rows)
    answers = ClassicGMDHRegressor(functions=functions).fit(x, y).predict(table(200, seed=1)[0] * 1e6)
    assert (abs(answers - y.mean()) <= 1.1 * np.ptp(y)).all()


def test_a_useless_column_gives_the_constant_model(tmp_path):
    x, y = np.tile([0.0, 0, 1, 1], 50)[:, None], np.tile([1.0, 4], 100)
    ClassicGMDHRegressor(control_rows="last").fit(x, y).save(tmp_path / "model.json")
    model = load(tmp_path / "model.json")
    assert model.n_neurons_ == 0
    assert model.predict([[0.5], [np.nan]]).tolist() == [2.5, 2.5]


def test_category_means_do_not_see_the_control_rows():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"shop": rng.integers(300, size=1500).astype(str).astype(object) + "s"}), rng.normal(size=1500)
    model = ClassicGMDHRegressor().fit(X, y)
    assert all(layer.control_error > 0.93 * y.std() for layer in history(model))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"neurons_per_layer": 0}, "neurons_per_layer must be a whole number"),
        ({"max_layers": 2.5}, "max_layers must be a whole number"),
        ({"folds": 10**6}, "folds must be a whole number"),
        ({"control_fraction": 1}, "between 0 and 1"),
        ({"control_fraction": float("nan")}, "between 0 and 1"),
        ({"connections": "all"}, "previous, previous.inputs, any"),
        ({"functions": ["sine"]}, "'sine' is not a function family"),
        ({"functions": []}, "no function family"),
        ({"functions": "ratio"}, "stays clear of 0"),
        ({"control_rows": "last", "folds": 3}, "either folds or the last rows"),
        ({"control_fraction": 1e-9, "folds": 1}, "no control rows"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        ClassicGMDHRegressor(**settings).fit(*table(50))
