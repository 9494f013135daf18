"""Lowering and NumPy evaluation, against the independent reference."""

import numpy as np
import pytest
from msgspec.structs import replace

from gmdh_compile.compiler import evaluate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.program import Lookup, Map
from gmdh_compile.network import expression
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.tables.coding import code_block
from gmdh_compile.verify.edge_rows import with_edge_rows
from tests.compiler import reference
from tests.support.networks import model_of, neuron_of, random_model, random_rows

KINDS = [(0, "logistic"), (2, "logistic"), (5, "logistic"), (2, "share"), (4, "share")]


def values_for(model, n_rows=40):
    columns = model.network.columns
    return code_block(columns, with_edge_rows(columns, random_rows(model, 1, n_rows)))


def assert_matches_reference(model):
    network, x = model.network, values_for(model)
    scores = evaluate.run(lower(network), x)
    np.testing.assert_allclose(
        scores.values, [reference.answer(network, row) for row in x.T.tolist()], atol=1e-12, rtol=1e-13
    )
    assert scores.unfamiliar.tolist() == [reference.unfamiliar(network, row) for row in x.T.tolist()]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_each_function_matches_the_reference(function):
    assert_matches_reference(random_model(3, neurons=6, neuron=neuron_of(function)))


@pytest.mark.parametrize(("classes", "link"), KINDS)
def test_each_link_matches_the_reference(classes, link):
    assert_matches_reference(random_model(classes, neurons=30, classes=classes, link=link))


def test_a_model_without_terms_gives_its_bias():
    network = random_model(0).network
    model = model_of(replace(network, head=replace(network.head, inputs=(), weights=((),), biases=(42.0,))))
    for rows in (1, 500):
        assert evaluate.run(lower(model.network), np.zeros((1, rows))).values.tolist() == [[42.0]] * rows


def test_huge_scores_give_probabilities_rather_than_overflow():
    network = random_model(0, classes=3).network
    model = model_of(replace(network, head=replace(network.head, biases=(-1e6, 1e6, 0.0))))
    values = evaluate.run(lower(model.network), values_for(model)).values
    np.testing.assert_allclose(values, [[0, 1, 0]] * len(values), atol=1e-15)


@pytest.mark.parametrize("plain_python", [True, False])
@pytest.mark.parametrize(("classes", "link"), KINDS)
def test_an_answer_does_not_depend_on_its_batch(classes, link, plain_python, monkeypatch):
    model = random_model(7, neurons=40, classes=classes, link=link, neuron=neuron_of(*FUNCTIONS))
    program, x = lower(model.network), values_for(model, evaluate.CHUNK_ROWS)
    whole = evaluate.run(program, x)
    monkeypatch.setattr(evaluate, "OPERANDS_PER_STEP", 10**9 if plain_python else 0)
    for size in (1, 2, 3, 17):
        for start in (*range(0, 40, 4), *range(x.shape[1] - 100, x.shape[1], 10)):
            part = evaluate.run(program, x[:, start : start + size])
            assert part.values.tolist() == whole.values[start : start + size].tolist()
            assert part.unfamiliar.tolist() == whole.unfamiliar[start : start + size].tolist()


def test_no_rows_give_no_answers():
    program = lower(random_model(0, classes=3).network)
    scores = evaluate.run(program, np.empty((len(program.columns), 0)))
    assert (scores.values.shape, scores.unfamiliar.shape) == ((0, 3), (0,))


def test_scoring_changes_neither_its_input_nor_numpys_settings():
    model = random_model(0)
    x = values_for(model, 3000)
    before, buffer_size = x.copy(), np.getbufsize()
    evaluate.run(lower(model.network), x)
    np.testing.assert_array_equal(x, before)
    assert np.getbufsize() == buffer_size


def test_steps_fill_consecutive_slots_from_earlier_ones():
    program = lower(random_model(2, neurons=60, classes=3).network)
    filled = len(program.columns)
    for step in program.steps:
        assert step.start == filled
        assert np.max(step.input if isinstance(step, Lookup) else step.inputs) < filled
        filled += step.lanes
    assert filled == program.n_slots
    assert max(step.lanes for step in program.steps if isinstance(step, Map)) > 5


def test_an_expression_broadcasts_and_promotes_as_numpy_does():
    a, b, p = expression.input_at(0), expression.input_at(1), expression.param_at(0)
    rng = np.random.default_rng(0)
    narrow, wide, param = rng.random(4000, np.float32), rng.random(4000), rng.random((3, 1))
    copies = narrow.copy(), wide.copy()
    result = expression.evaluate((a * a + b) * p + a, [narrow, wide], [param])
    np.testing.assert_array_equal(result, (narrow * narrow + wide) * param + narrow, strict=True)
    np.testing.assert_array_equal(copies, (narrow, wide))
