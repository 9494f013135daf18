"""The delivered polynomial: its coefficients, its text and its behaviour on real kinds of table."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.pnn_draws import evaluate, example_1, example_2, six_terms
from gmdh_compile import InputError, PNNRegressor, load
from gmdh_compile.cli import run
from tests.support import equations


def least_squares(model, x, y, weight):
    design = np.transpose([evaluate({powers: 1}, x) for powers in model.terms_]) * np.sqrt(weight)[:, None]
    lengths = np.linalg.norm(design, axis=0)
    return np.linalg.lstsq(design / lengths, y * np.sqrt(weight))[0] / lengths


def assert_text_predicts(model, frame):
    text = model.equations()
    values = [equations.evaluate(text, row)["y"] for row in frame.to_dict("records")]
    assert values == pytest.approx(model.predict(frame), rel=1e-14, abs=1e-12 * model.network_.target.spread)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "draw", [example_1(0), example_2(0), example_2(0, outliers=2), six_terms(0, 1, 5, rows=40_000, columns=6)]
)
def test_the_coefficients_are_least_squares_over_all_rows_not_listed(draw, weighted):
    weight = np.random.default_rng(0).uniform(0.5, 2, len(draw.y)) ** weighted
    model = PNNRegressor(max_power=4, robust=bool(draw.outliers)).fit(draw.x, draw.y, sample_weight=weight)
    assert model.outliers_ == draw.outliers
    weight[draw.outliers] = 0
    assert list(model.terms_.values()) == pytest.approx(least_squares(model, draw.x, draw.y, weight), rel=1e-8, abs=0)


def test_terms_that_are_much_alike_keep_their_digits():
    rng = np.random.default_rng(0)
    x = rng.uniform(10, 12, (500, 1))
    y = np.sin(2 * x[:, 0]) + rng.normal(0, 1e-3, 500)
    model = PNNRegressor(max_power=5).fit(x, y)
    assert len(model.terms_) >= 5
    assert list(model.terms_.values()) == pytest.approx(least_squares(model, x, y, np.ones(500)), rel=1e-8, abs=0)


def test_outliers_are_listed_beyond_the_sample_whatever_the_threads():
    draw = example_1(0, rows=30_000, outliers=3000)
    one, two = (PNNRegressor(max_power=4, robust=True, n_jobs=jobs).fit(draw.x, draw.y) for jobs in (1, 2))
    assert one.outliers_ == draw.outliers
    assert one.terms_ == pytest.approx({(0, 0, 0, 0, 0): 10, (1, 0, 0, 0, 3): 1}, rel=0.01)
    assert one.model_ == two.model_


@pytest.mark.parametrize("error", [1e4, -1e12, 1e60])
def test_the_size_of_an_outlier_does_not_matter(error):
    draw = example_1(0, rows=20, outliers=2)
    expected = PNNRegressor(max_power=4, robust=True).fit(draw.x, draw.y)
    draw.y[draw.outliers[0]] = error
    model = PNNRegressor(max_power=4, robust=True).fit(draw.x, draw.y)
    assert model.outliers_ == draw.outliers
    assert model.terms_ == pytest.approx(expected.terms_, rel=1e-9)


def test_the_text_is_one_polynomial_that_extrapolates():
    draw = example_1(0, rows=400)
    model = PNNRegressor(max_power=4).fit(draw.x, evaluate(draw.terms, draw.x) * 1.001 + 10.21)
    assert model.equations(digits=3).splitlines()[-1] == "y = 10.2 + 1.00*x1*x5^3"
    assert r"10.2 + 1.00 \cdot \text{x1} \cdot \text{x5}^{3}" in model.equations(digits=3, latex=True)
    assert model.predict([[-100, 0, 0, 0, 1000]]) == pytest.approx(-1.001e11)
    assert model.predict([[np.inf, 0, 0, 0, -1e308]]) == pytest.approx(-1.001e28)
    assert "x1 = clamp(fill(x1, " in model.equations()


def test_a_year_is_shifted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"year": np.tile(np.arange(2000.0, 2015), 6), "dose": rng.uniform(0, 3, 90)})
    model = PNNRegressor().fit(frame, 0.5 * (frame.year - 2007) ** 3 + 40 * frame.dose + rng.normal(0, 0.01, 90))
    assert model.equations(digits=2).endswith("40*dose + 0.50*(year - 2007)^3")
    assert_text_predicts(model, frame)
    assert evaluate(model.terms_, frame.to_numpy()) == pytest.approx(model.predict(frame), abs=1e-4)


@pytest.mark.parametrize("unit", [1e-120, 1e-9, 1e9, 1e90])
def test_the_units_of_a_column_do_not_matter(unit):
    draw = example_1(0)
    frame = pd.DataFrame(draw.x * unit, columns=list("abcde"))
    model = PNNRegressor(max_power=4).fit(frame, draw.y)
    assert model.predict(frame) == pytest.approx(PNNRegressor(max_power=4).fit(draw.x, draw.y).predict(draw.x))
    assert_text_predicts(model, frame)


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    size, colour = rng.uniform(1, 4, 300), rng.choice(["red", "green", "blue"], 300)
    load, gaps = rng.uniform(0, 2, 300), rng.random(300) < 0.2
    frame = pd.DataFrame({"unused": rng.random(300), "size": size, "colour": colour, "peak load": load})
    frame.loc[gaps, "peak load"] = np.nan
    y = 3 * size**2 * (colour == "red") + np.where(gaps, 20, 5 * load) + rng.normal(0, 0.01, 300)
    return frame, PNNRegressor().fit(frame, y)


def test_categories_and_gaps_are_factors(mixed):
    frame, model = mixed
    assert model.factors_ == ("unused", "size", "colour", "peak load", "colour{red}", "missing(peak load)")
    fill = frame["peak load"].quantile(0.5, interpolation="lower")
    expected = {(0, 0, 0, 0, 0, 0): 0, (0, 2, 0, 0, 1, 0): 3, (0, 0, 0, 1, 0, 0): 5, (0, 0, 0, 0, 0, 1): 20 - 5 * fill}
    assert model.terms_ == pytest.approx(expected, abs=0.01)
    assert_text_predicts(model, frame)


def test_every_target_agrees(mixed):
    frame, model = mixed
    assert model.verify(frame).passed


def test_a_loaded_model_has_its_terms_and_outliers(tmp_path):
    draw = example_1(0, outliers=2)
    model = PNNRegressor(max_power=4, robust=True).fit(draw.x, draw.y)
    model.save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert (loaded.terms_, loaded.outliers_, loaded.max_power) == (model.terms_, draw.outliers, 4)


def test_the_command_line(tmp_path, capsys):
    draw = example_1(0, rows=30, outliers=3)
    pd.DataFrame(draw.x, columns=list("abcde")).assign(y=draw.y).to_csv(tmp_path / "table.csv", index=False)
    table, model = str(tmp_path / "table.csv"), str(tmp_path / "model.json")
    assert run(["fit", table, "--target", "y", "--method", "pnn", "--robust", "-o", model]) == 0
    assert run(["show", model]) == 0
    assert capsys.readouterr().out.strip().endswith("*a*e^3")
    assert load(model).outliers_ == draw.outliers


def test_sub_products_are_shared():
    x = np.random.default_rng(0).uniform(-2, 2, (100, 2))
    model = PNNRegressor().fit(x, x[:, 0] * x[:, 1] + (x[:, 0] * x[:, 1]) ** 2)
    assert model.n_neurons_ == 2


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("rows", [2, 3, 4, 5])
def test_a_handful_of_rows(rows, robust):
    x = np.array([[1.5], [4.0], [2.5], [7.0], [3.25]])[:rows]
    y = 1 + 2 * x[:, 0]
    expected = {(0,): 1, (1,): 2} if rows >= 4 else {(0,): y.mean()}
    assert PNNRegressor(robust=robust).fit(x, y).terms_ == pytest.approx(expected)


def test_an_infinite_input_does_not_spoil_the_fit():
    draw = example_1(0, rows=40)
    draw.x[np.argmax(draw.x[:, 0]), 0] = np.inf
    assert PNNRegressor(max_power=4).fit(draw.x, draw.y).terms_[1, 0, 0, 0, 3] == pytest.approx(1, rel=0.05)


def test_a_class_target_is_refused(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x,kind\n" + "".join(f"{k * 7 % 11},{'ab'[k % 2]}\n" for k in range(30)))
    assert (
        run(["fit", str(tmp_path / "t.csv"), "--target", "kind", "--method", "pnn", "-o", str(tmp_path / "m.json")])
        == 2
    )
    assert "PNN predicts numbers" in capsys.readouterr().err


@pytest.mark.parametrize(
    "settings", [{"max_power": 0}, {"max_power": 13}, {"max_power": 2.5}, {"max_terms": -1}, {"robust": "no"}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        PNNRegressor(**settings).fit(*example_1(0)[:2])
