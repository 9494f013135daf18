"""The search finds known polynomials. benchmarks/pnn_recovery.py measures the rates over many more draws."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.pnn_draws import example_1, example_2, exponents, found, six_terms
from gmdh_compile import PNNRegressor
from gmdh_compile.training.pnn.problem import Problem
from gmdh_compile.training.pnn.search import Search
from gmdh_compile.training.pnn.selection import folds


def structure(model):
    return {powers for powers in model.terms_ if any(powers)}


@pytest.mark.parametrize(
    ("example", "outliers", "settings", "draws"),
    [
        (example_1, 0, {"max_power": 4}, 20),
        (example_1, 0, {}, 10),
        (example_1, 2, {"max_power": 4, "robust": True}, 20),
        (example_1, 3, {"max_power": 4, "robust": True}, 20),
        (example_2, 0, {}, 10),
        (example_2, 2, {"robust": True}, 10),
    ],
)
def test_the_examples_are_recovered_in_nine_draws_of_ten(example, outliers, settings, draws):
    hits = 0
    for seed in range(draws):
        draw = example(seed, outliers=outliers)
        model = PNNRegressor(**settings).fit(draw.x, draw.y)
        hits += (
            found(model.terms_, draw)
            and all(model.terms_[powers] == pytest.approx(value, rel=0.05) for powers, value in draw.terms.items())
            and model.outliers_ == draw.outliers
        )
    assert hits >= 0.9 * draws


@pytest.mark.parametrize(("low", "high"), [(1, 5), (-1, 1)])
def test_six_terms_among_fifty_inputs(low, high):
    draw = six_terms(0, low, high)
    assert structure(PNNRegressor(max_power=4).fit(draw.x, draw.y)) == draw.terms.keys()


def test_a_product_that_none_of_its_parts_is_correlated_with():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 40))
    model = PNNRegressor().fit(x, x[:, [3, 11, 20, 37]].prod(axis=1) + rng.normal(0, 0.3, 2000))
    assert structure(model) == {exponents(40, 4, 12, 21, 38)}


def test_the_automatic_power_looks_past_one_that_does_not_help():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (200, 1))
    assert structure(PNNRegressor().fit(x, x[:, 0] ** 5 - x[:, 0] + rng.normal(0, 0.001, 200))) == {(1,), (5,)}


def test_a_thousand_columns():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, (150, 1000))
    model = PNNRegressor(max_power=3).fit(x, x[:, 7] * x[:, 900] ** 2 - 2 * x[:, 500] + rng.normal(0, 0.05, 150))
    assert structure(model) == {exponents(1000, 8, 901, 901), exponents(1000, 501)}


def test_noise_mostly_gives_a_constant():
    """With the search outside the cross-validation, some of 126 monomials would nearly always seem to fit."""
    tables = np.random.default_rng(0).normal(size=(20, 12, 6))
    assert sum(not structure(PNNRegressor(max_power=4).fit(table[:, :5], table[:, 5])) for table in tables) >= 17


@pytest.mark.parametrize("robust", [False, True])
def test_a_fold_learns_nothing_from_its_held_out_row(robust):
    draw = example_2(0)

    def first_fold(y):
        x = np.concatenate([np.ones((1, 16)), draw.x.T / 40])
        problem = Problem(x, y / 30, np.ones(16), folds(np.arange(16), 0), robust, jobs=1)
        return [models.terms[0].tolist() for models in Search(problem).run(3, 4, lambda sizes: False)]

    assert first_fold(draw.y) == first_fold(draw.y + 500 * (np.arange(16) == 0))


@pytest.mark.parametrize(("power", "terms"), [(1, 2), (2, 3), (3, 1), (None, 2), (2, None)])
def test_the_limits_hold(power, terms):
    x = np.random.default_rng(0).uniform(0, 2, (80, 3))
    result = structure(PNNRegressor(max_power=power, max_terms=terms).fit(x, np.exp(x.sum(axis=1))))
    assert power is None or max(map(sum, result)) == power
    assert terms is None or len(result) == terms


@pytest.mark.parametrize("settings", [{}, {"robust": True}, {"max_power": 3, "max_terms": 8}])
def test_a_table_without_noise_gets_no_needless_terms(settings):
    x = np.random.default_rng(0).uniform(1, 3, (30, 3))
    model = PNNRegressor(**settings).fit(x, 4 + 2 * x[:, 0] * x[:, 1] - x[:, 2] ** 3)
    assert model.terms_ == pytest.approx({(0, 0, 0): 4, (1, 1, 0): 2, (0, 0, 3): -1}, rel=1e-10)
    assert model.outliers_ == []


@pytest.mark.parametrize(
    ("script", "ending"),
    [("pnn_fourth_power", "*x1*x5^3, outliers [2, 5, 9]"), ("pnn_few_rows", "*x7^2, outliers [2, 15]")],
)
def test_the_example_scripts(script, ending):
    path = Path(__file__).parents[2] / "examples" / f"{script}.py"
    assert (
        subprocess.run([sys.executable, path], check=True, capture_output=True, text=True)
        .stdout.strip()
        .endswith(ending)
    )
