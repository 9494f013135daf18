"""Function families, against formulas written out here and against SciPy."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from gmdh_compile import ClassicGMDHRegressor
from gmdh_compile.network.derivatives import derivative
from gmdh_compile.network.encodings import ENCODINGS
from gmdh_compile.network.expression import evaluate, input_at, maximum, param_at
from gmdh_compile.network.formula import trace
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.training.classic.curves import CurveFit
from gmdh_compile.training.classic.families import FAMILIES

CURVES = {
    "logistic": lambda a, p: p[0] + p[1] / (1 + np.exp(p[2] * (a - p[3]))),
    "asymptotic": lambda a, p: p[0] + p[1] / (a + p[2]),
    "gaussian": lambda a, p: p[0] + p[1] * np.exp(-(((a - p[2]) / p[3]) ** 2)),
    "exponential": lambda a, p: p[0] + p[1] * np.exp(p[2] * a),
    "log": lambda a, p: p[0] + p[1] * np.log(a + p[2]),
}
CASES = [
    ("logistic", (1, 3, 2.5, 0.4)),
    ("logistic", (0, -2, 12, -1.2)),
    ("asymptotic", (1, 2, 2.5)),
    ("asymptotic", (-1, 4, -3)),
    ("gaussian", (0.5, 2, 0.3, 0.7)),
    ("gaussian", (0, -3, -1.5, 0.2)),
    ("exponential", (1, 0.5, 1.2)),
    ("exponential", (2, -1, -0.6)),
    ("log", (1, 2, 2.05)),
    ("log", (-1, -3, 4)),
]


def drawn(name, params, noise):
    """Three inputs within [-2, 2], of which the second makes the response."""
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-2, 2, (3, 600))
    response = CURVES[name](inputs[1], params) + noise * rng.normal(size=600)
    return CurveFit(name, response, rng.uniform(0.5, 2, 600)), inputs, np.array([[-2.0, 2.0]] * 3)


@pytest.mark.parametrize(("name", "params"), CASES)
def test_data_from_a_curve_gives_back_its_parameters(name, params):
    curve, inputs, bounds = drawn(name, params, 0)
    np.testing.assert_allclose(curve.fit(inputs, bounds)[:, 1], params, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(("name", "params"), CASES)
def test_a_noisy_fit_is_as_good_as_scipys_from_the_same_start(name, params):
    curve, inputs, bounds = drawn(name, params, 0.3)

    def residuals(p):
        return (CURVES[name](inputs[1], p) - curve.response) * np.sqrt(curve.weight)

    start, _ = curve.scale(inputs, curve.start(inputs, bounds)[0])
    with np.errstate(invalid="ignore"):
        theirs = least_squares(residuals, start[:, 1], xtol=1e-14, ftol=1e-14)
    ours = curve.fit(inputs, bounds)[:, 1]
    assert np.sum(residuals(ours) ** 2) / 2 <= theirs.cost * (1 + 1e-8)
    np.testing.assert_allclose(ours, theirs.x, rtol=1e-3, atol=1e-3)


EXACT = {
    "linear1": lambda a, b, c: 1 + 2 * b,
    "linear2": lambda a, b, c: 1 + 2 * a - c,
    "linear3": lambda a, b, c: 1 + 2 * a - b + 3 * c,
    "quadratic1": lambda a, b, c: b * b,
    "quadratic2": lambda a, b, c: a * a + a * c - c * c,
    "cubic1": lambda a, b, c: b**3,
    "cubic2": lambda a, b, c: a * a * c + 2 * a * c * c - a**3 + 3 * c**3,
    "bilinear": lambda a, b, c: a + a * b - 2 * b,
    "shifted_product": lambda a, b, c: 7 + 2 * a * c,
    "ratio": lambda a, b, c: 7 + 2 * c / a,
    "logistic": lambda a, b, c: 3 / (1 + np.exp(4 * (2 - b))),
    "asymptotic": lambda a, b, c: 1 / (b - 0.5),
    "gaussian": lambda a, b, c: np.exp(-((b - 2.2) ** 2) * 5),
    "exponential": lambda a, b, c: np.exp(1.5 * b),
    "log": lambda a, b, c: np.log(b - 0.9),
}


@pytest.mark.parametrize("function", EXACT)
def test_among_all_families_the_true_one_is_chosen(function):
    x = np.random.default_rng(0).uniform(1, 3, (300, 4))
    y = EXACT[function](*x.T[:3])
    model = ClassicGMDHRegressor(functions=tuple(FAMILIES), neurons_per_layer=4).fit(x, y)
    assert [neuron.function for neuron in model.network_.neurons] == [function]
    np.testing.assert_allclose(model.predict(x), y, atol=1e-7)


def test_a_ratio_of_neurons_is_in_the_targets_units():
    x = np.random.default_rng(0).uniform(1, 2, (3000, 4))
    y = x[:, 0] / x[:, 1] * x[:, 2]
    model = ClassicGMDHRegressor(functions=("product", "ratio"), connections="previous+inputs").fit(x, y)
    assert np.std(model.predict(x) - y) < 0.02 * y.std()


@pytest.mark.parametrize("functions", [("asymptotic", "log", "ratio"), tuple(FAMILIES)])
def test_poles_lie_outside_the_bounds_and_the_targets_agree(functions):
    rng = np.random.default_rng(0)
    x = rng.uniform([-1, 0.01, 1], 2, (250, 3))
    y = 1 / np.hypot(x[:, 0] - 0.3, 0.5 * x[:, 1]) + x[:, 2] / x[:, 1] ** 0.5 + rng.normal(0, 0.2, 250)
    model = ClassicGMDHRegressor(functions=functions, connections="any", neurons_per_layer=6, max_layers=8).fit(x, y)
    network = model.network_
    ends = np.array([-np.inf, np.inf])
    bounds = [evaluate(ENCODINGS[feature.encoding].expr, [ends], feature.params) for feature in network.features]
    bounds += [neuron.bounds for neuron in network.neurons]
    with_poles = [neuron for neuron in network.neurons if neuron.function in ("asymptotic", "log", "ratio")]
    assert with_poles
    for neuron in with_poles:
        low, high = np.add(bounds[neuron.inputs[-1]], neuron.params[-1])
        assert low > 0 or (high < 0 and neuron.function != "log")
    assert model.verify(x, ["python", "onnx", "sql"]).passed


def larger(a, b, p0):
    return maximum(a * p0, b)


@pytest.mark.parametrize("formula", [*FUNCTIONS.values(), *ENCODINGS.values(), trace(larger)], ids=lambda f: f.name)
def test_derivatives_equal_finite_differences(formula):
    leaves = [*map(input_at, range(formula.n_inputs)), *map(param_at, range(formula.n_params))]
    point = np.random.default_rng(0).uniform(0.5, 2, (len(leaves), 50))
    if formula.name in ("scaled", "squashed"):
        point[2:5] += [[-1], [1], [-3]]

    def at(expr, values):
        return evaluate(expr, values[: formula.n_inputs], values[formula.n_inputs :])

    for leaf, step in zip(leaves, 1e-6 * np.eye(len(leaves))[:, :, None], strict=True):
        expected = (at(formula.expr, point + step) - at(formula.expr, point - step)) / 2e-6
        np.testing.assert_allclose(at(derivative(formula.expr, leaf), point), expected, rtol=1e-5, atol=1e-7)
