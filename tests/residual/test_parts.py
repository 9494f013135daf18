"""The default trainer's arithmetic, against plain float64 references."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, Ridge

from gmdh_compile.training.residual import kernels, screening
from gmdh_compile.training.residual.draft import Draft, average, zeros
from gmdh_compile.training.residual.examples import NO_LIMIT, Examples
from gmdh_compile.training.residual.head import fit_head, prune, removal_costs

ROWS = 300


def random_inputs(rng, count, rows=ROWS):
    return np.vstack([np.ones(rows), rng.normal(0, 0.5, (count - 1, rows))]).astype(np.float32)


def random_draft(rng, n_inputs=4, size=7, n_scores=1):
    wires = np.array([rng.integers(1, n_inputs + k, 2) for k in range(size)])
    draft = Draft.empty(n_inputs, n_scores).adding(wires, rng.normal(0, 0.6, (6, size)).astype(np.float32), 1.0)
    return draft.with_head(rng.normal(size=draft.head.shape))


def reference_scores(inputs, wires, params, head):
    nodes = list(inputs.astype(float))
    for (i, j), p in zip(wires, params.T, strict=True):
        a, b = nodes[i], nodes[j]
        nodes.append(np.clip(p[0] + p[1] * a + p[2] * b + p[3] * a**2 + p[4] * b**2 + p[5] * a * b, -1, 1))
    return head @ np.array(nodes)


def reference_loss(scores, wanted, classify):
    if not classify:
        return np.sum((scores - wanted) ** 2) / 2
    if len(scores) == 1:
        scores, wanted = np.vstack([0 * scores, scores]), np.vstack([1 - wanted, wanted])
    return -np.sum(wanted * log_softmax(scores, axis=0))


@pytest.mark.parametrize(("n_scores", "classify"), [(1, False), (1, True), (3, True)])
def test_the_gradient_equals_finite_differences(n_scores, classify):
    rng = np.random.default_rng(n_scores)
    draft, inputs = random_draft(rng, n_scores=n_scores), random_inputs(rng, 4)
    wanted = np.ascontiguousarray(rng.dirichlet(np.ones(max(n_scores, 2)), ROWS).T[:n_scores], np.float32)
    values, errors = draft.values(inputs), draft.scores(inputs)
    kernels.errors_of(errors, wanted, np.ones(ROWS, np.float32), classify, NO_LIMIT)
    found = zeros(*draft.params.shape), zeros(*draft.head.shape)
    kernels.backward(values, draft.wires, draft.params, draft.head, errors, np.empty_like(values), *found)

    coefficients = draft.params.astype(float), draft.head.astype(float)

    def loss():
        return reference_loss(reference_scores(inputs, draft.wires, *coefficients), wanted.astype(float), classify)

    for array, downhill in zip(coefficients, found, strict=True):
        for place in np.ndindex(array.shape):
            before = loss()
            array[place] += 1e-7
            assert downhill[place] == pytest.approx((before - loss()) / 1e-7, rel=1e-3, abs=2e-3)


def test_an_average_of_drafts_scores_their_mean():
    rng = np.random.default_rng(0)
    drafts, inputs = [random_draft(rng, size=size) for size in (3, 6, 5)], random_inputs(rng, 4)
    expected = np.mean([reference_scores(inputs, d.wires, d.params, d.head) for d in drafts], axis=0)
    np.testing.assert_allclose(average(drafts).scores(inputs), expected, atol=1e-5)


def test_a_head_for_two_classes_is_ridge_logistic_regression():
    rng = np.random.default_rng(0)
    inputs, weight = random_inputs(rng, 5), rng.uniform(0.5, 1.5, ROWS).astype(np.float32)
    y = 2 * inputs[1] - inputs[2] + rng.logistic(size=ROWS) > 0
    fit = fit_head(Draft.empty(5, 1), Examples(inputs, y[None].astype(np.float32), weight, "log"), 10, False)
    reference = LogisticRegression(tol=1e-10).fit(inputs[1:].T.astype(float), y, weight)
    np.testing.assert_allclose(fit.draft.head[0], np.r_[reference.intercept_, reference.coef_[0]], atol=2e-3)


def test_pruning_leaves_the_least_squares_head_of_the_neurons_kept():
    rng = np.random.default_rng(1)
    draft, inputs, y = random_draft(rng, size=12), random_inputs(rng, 4), rng.normal(size=ROWS)
    fit = fit_head(draft, Examples(inputs, y[None].astype(np.float32), np.ones(ROWS, np.float32), "squared"), 1, False)

    def ridge_fit(values):
        model = Ridge().fit(values[1:].T.astype(float), y)
        return model.coef_, np.sum((model.predict(values[1:].T) - y) ** 2) + np.sum(model.coef_**2)

    rises = [ridge_fit(np.delete(fit.values, node, axis=0))[1] - ridge_fit(fit.values)[1] for node in range(1, 16)]
    np.testing.assert_allclose(removal_costs(fit)[1:], rises, atol=5e-3)
    pruned = prune(fit, 5)
    assert pruned.size == 5
    np.testing.assert_allclose(pruned.head[0, 1:], ridge_fit(pruned.values(inputs))[0], atol=2e-3)


@pytest.mark.parametrize("rows", [100, ROWS])
def test_a_blend_is_a_ridge_regression_that_no_row_sees_itself_in(rows, monkeypatch):
    monkeypatch.setattr(screening, "RIDGES", np.array([0.1]))
    monkeypatch.setattr(screening, "KEPT_LINEAR", 1)
    rng = np.random.default_rng(0)
    inputs = random_inputs(rng, 120, rows)
    x, y = inputs[1:].T.astype(float), (rng.normal(size=120) @ inputs).astype(np.float32)
    narrowing = screening.narrow(Examples(inputs, y[None], np.ones(rows, np.float32), "squared"))
    (weights,), left_out = narrowing.blends, narrowing.examples.inputs[-1]
    whole = Ridge(0.1 * max(rows, 120)).fit(x, y)
    scale = weights[1:] @ whole.coef_ / (whole.coef_ @ whole.coef_)
    np.testing.assert_allclose(weights, scale * np.r_[whole.intercept_ - y.mean(), whole.coef_], atol=1e-4)
    for row in range(5):
        others = np.arange(rows) != row
        expected = Ridge(0.1 * max(rows, 120)).fit(x[others], y[others]).predict(x[[row]])[0] - y[others].mean()
        assert left_out[row] == pytest.approx(scale * expected, abs=1e-3)
