"""Rewrites that make a network smaller and leave its answers alone."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from gmdh_compile.network.expression import bind
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron


def _rewired(neuron: Neuron, renumber: Sequence[int] | dict[int, int]) -> Neuron:
    return replace(neuron, inputs=tuple(renumber[node] for node in neuron.inputs))


def _with_terms(head: Head, terms: dict[int, list[float]]) -> Head:
    weights = tuple(tuple(term[score] for term in terms.values()) for score in range(len(head.biases)))
    return replace(head, inputs=tuple(terms), weights=weights)


def fold_zero_terms(network: Network) -> Network:
    """Stop reading nodes that only ever meet zero coefficients."""

    def trimmed(neuron: Neuron) -> Neuron:
        if all(neuron.params):
            return neuron
        expr = bind(FUNCTIONS[neuron.function].expr, neuron.params)
        read = sorted({node.index for node in expr.walk() if node.op == "input"}) or [0]
        inputs = tuple(node if k in read else neuron.inputs[read[0]] for k, node in enumerate(neuron.inputs))
        return replace(neuron, inputs=inputs)

    head = network.head
    terms = {node: weights for node, *weights in zip(head.inputs, *head.weights, strict=True) if any(weights)}
    return replace(network, neurons=tuple(map(trimmed, network.neurons)), head=_with_terms(head, terms))


def share_common_nodes(network: Network) -> Network:
    """Point every reader of identical nodes at the first of them."""
    first: dict[Feature | Neuron, int] = {}
    renumber = [first.setdefault(feature, node) for node, feature in enumerate(network.features)]
    neurons = []
    for neuron in network.neurons:
        neurons.append(_rewired(neuron, renumber))
        renumber.append(first.setdefault(neurons[-1], len(renumber)))
    terms: dict[int, list[float]] = {}
    for node, *weights in zip(network.head.inputs, *network.head.weights, strict=True):
        earlier = terms.get(renumber[node])
        terms[renumber[node]] = weights if earlier is None else np.add(earlier, weights).tolist()
    return replace(network, neurons=tuple(neurons), head=_with_terms(network.head, terms))


def drop_dead_nodes(network: Network) -> Network:
    """Remove what the head does not depend on, and order the neurons by layer and function."""
    n_features, depths = len(network.features), network.depths()
    live = set(network.head.inputs)
    for node in reversed(range(n_features, len(depths))):
        if node in live:
            live.update(network.neurons[node - n_features].inputs)
    features = sorted(node for node in live if node < n_features)
    neurons = sorted(live.difference(features), key=lambda n: (depths[n], network.neurons[n - n_features].function, n))
    renumber = {node: position for position, node in enumerate(features + neurons)}
    head = network.head
    terms = {renumber[node]: weights for node, *weights in zip(head.inputs, *head.weights, strict=True)}
    return replace(
        network,
        features=tuple(network.features[node] for node in features),
        neurons=tuple(_rewired(network.neurons[node - n_features], renumber) for node in neurons),
        head=_with_terms(head, dict(sorted(terms.items()))),
    )


def drop_unused_columns(network: Network) -> Network:
    """Users then need not supply them. One always stays, since a target counts rows by its inputs."""
    used = sorted({feature.column for feature in network.features}) or [0]
    renumber = {column: position for position, column in enumerate(used)}
    return replace(
        network,
        columns=tuple(network.columns[column] for column in used),
        features=tuple(replace(feature, column=renumber[feature.column]) for feature in network.features),
    )


PASSES: tuple[Callable[[Network], Network], ...] = (
    fold_zero_terms,
    share_common_nodes,
    drop_dead_nodes,
    drop_unused_columns,
)


def simplify(network: Network) -> Network:
    for rewrite in PASSES:
        network = rewrite(network)
    return network
