"""How much a network relies on each column: the mean squared change in its scores when the column is shuffled."""

from collections import defaultdict

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.expression import evaluate
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Network, Neuron, encode

SAMPLE_ROWS = 512
# The key, among those of columns, of a node's values with nothing shuffled.
INTACT = -1


def column_importances(network: Network, x: Floats, seed: int) -> dict[str, float]:
    """Shares that add up to 1, or all 0 for a constant model. `x` is [the network's columns, rows]."""
    rows = np.random.default_rng(seed % 2**32).permutation(x.shape[1])[:SAMPLE_ROWS]
    nodes = _nodes_under_each_shuffle(network, x[:, rows])
    weights = np.array(network.head.weights)
    if len(weights) > 1:
        # A change that is common to all classes moves no probability.
        weights -= weights.mean(axis=0)
    weights /= np.abs(weights).max(initial=0) or 1
    terms = defaultdict(list)
    for term, node in enumerate(network.head.inputs):
        for column in nodes[node].keys() - {INTACT}:
            terms[column].append((term, nodes[node][column] - nodes[node][INTACT]))
    change = np.zeros(len(network.columns))
    for column, changed in terms.items():
        positions, differences = zip(*changed, strict=True)
        change[column] = np.square(weights[:, positions] @ np.array(differences)).sum()
    shares = change / (change.sum() or 1)
    return dict(zip((column.name for column in network.columns), shares.tolist(), strict=True))


def _nodes_under_each_shuffle(network: Network, x: Floats) -> list[dict[int, Floats]]:
    """Each node's values by the column shuffled. A node is recomputed only for the columns that reach it."""
    # The rows are in random order, so taking each one's value from its neighbour is a shuffle.
    nodes = [
        {INTACT: values, feature.column: np.roll(values, 1)}
        for feature, values in zip(network.features, encode(network.features, x), strict=True)
    ]
    for neuron in network.neurons:
        sources = [nodes[node] for node in neuron.inputs]
        cases = sorted(set().union(*sources))
        inputs = [np.array([source.get(case, source[INTACT]) for case in cases]) for source in sources]
        nodes.append(dict(zip(cases, _output(neuron, inputs), strict=True)))
    return nodes


def term_sizes(network: Network, x: Floats) -> list[float]:
    """How much each of the head's terms varies over these rows, as a share of the term that varies most."""
    nodes = list(encode(network.features, x[:, :: 1 + x.shape[1] // SAMPLE_ROWS]))
    for neuron in network.neurons:
        nodes.append(_output(neuron, [nodes[node] for node in neuron.inputs]))
    sizes = np.abs(network.head.weights).max(axis=0) * [nodes[node].std() for node in network.head.inputs]
    return list(sizes / (sizes.max(initial=0) or 1))


def _output(neuron: Neuron, inputs: list[Floats]) -> Floats:
    values = evaluate(FUNCTIONS[neuron.function].expr, inputs, neuron.params)
    return values.clip(*neuron.bounds) if neuron.bounds else values
