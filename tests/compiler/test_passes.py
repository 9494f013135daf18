import numpy as np
import pytest
from msgspec.structs import replace

from gmdh_compile.compiler.passes import PASSES, simplify
from gmdh_compile.network.columns import NumberColumn, NumberTarget
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from tests.compiler import reference

COLUMNS = tuple(NumberColumn(name, -1.0, 1.0) for name in "abc")
FEATURES = tuple(Feature("scaled", k, (0.0, -1.0, 1.0, 0.0, 1.0)) for k in range(3))
DENSE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)


def quadratic(a, b, params=DENSE):
    return Neuron("quadratic2", (a, b), params, (-1.0, 1.0))


def network_of(neurons, terms, features=FEATURES):
    head = Head(tuple(terms), (tuple(terms.values()),), (0.5,), "none", None)
    return Network(COLUMNS, NumberTarget("y", 0.0, 1.0, 0.5, 0.3), features, tuple(neurons), head)


def names(network):
    return "".join(column.name for column in network.columns)


def test_dead_neurons_and_their_columns_go():
    network = simplify(network_of([quadratic(0, 1), quadratic(1, 2), quadratic(3, 3)], {4: 1.0, 5: 0.0}))
    assert (names(network), network.neurons, network.head.inputs) == ("bc", (quadratic(0, 1),), (2,))


def test_identical_neurons_are_shared_through_layers():
    neurons = [quadratic(0, 1), quadratic(0, 1), quadratic(3, 2), quadratic(4, 2)]
    network = simplify(network_of(neurons, {5: 1.0, 6: 2.0}))
    assert (network.neurons, network.head.weights) == ((quadratic(0, 1), quadratic(3, 2)), ((3.0,),))


def test_an_input_that_meets_only_zeros_is_not_read():
    assert names(simplify(network_of([quadratic(0, 2, (0.1, 0.0, 0.3, 0.0, 0.5, 0.0))], {3: 1.0}))) == "c"


def test_a_constant_model_keeps_one_column():
    network = simplify(network_of([quadratic(0, 1)], {3: 0.0}))
    assert (names(network), network.features, network.neurons) == ("a", (), ())


def wasteful_network(rng):
    """Few distinct parts and many zeros, so that every pass finds work."""
    features = tuple(FEATURES[k] for k in rng.integers(3, size=4))
    shapes = [tuple((rng.normal(size=6) * (rng.random(6) < 0.5)).tolist()) for _ in range(2)]
    neurons = [quadratic(*rng.integers(max(0, n - 5), n, 2).tolist(), shapes[rng.integers(2)]) for n in range(4, 20)]
    network = network_of(neurons, {}, features)
    inputs, weights = rng.integers(20, size=6).tolist(), rng.choice([-1.0, 0.0, 1.0], 6).tolist()
    return replace(network, head=replace(network.head, inputs=tuple(inputs), weights=(tuple(weights),)))


@pytest.mark.parametrize("seed", range(60))
def test_passes_keep_the_answers_and_finish_their_work(seed):
    rng = np.random.default_rng(seed)
    original, rows = wasteful_network(rng), [dict(zip("abc", row, strict=True)) for row in rng.uniform(-1, 1, (5, 3))]

    def answers(network):
        return [reference.answer(network, [row[name] for name in names(network)]) for row in rows]

    for rewrite in (*PASSES, simplify):
        np.testing.assert_allclose(answers(rewrite(original)), answers(original), atol=1e-14)
    # Targets lower a saved network again, and must find the same columns.
    assert simplify(simplify(original)) == simplify(original)
