"""Rewrites that make a network smaller and leave its answers alone."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import add

from msgspec.structs import replace

from gmdh_compile.network.expression import ZERO, param_at, substitute
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.network.model import Model


def _rewired(neuron: Neuron, renumber: Sequence[int] | dict[int, int]) -> Neuron:
    return replace(neuron, inputs=tuple(renumber[node] for node in neuron.inputs))


def _rewired_head(head: Head, renumber: Sequence[int] | dict[int, int]) -> Head:
    """One term for each node, in order, and none whose weights are all zero."""
    merged: dict[int, list[float]] = {}
    for node, *weights in zip(head.inputs, *head.weights, strict=True):
        earlier = merged.get(renumber[node])
        merged[renumber[node]] = weights if earlier is None else list(map(add, earlier, weights))
    nodes = tuple(node for node in sorted(merged) if any(merged[node]))
    by_score = tuple(tuple(merged[node][score] for node in nodes) for score in range(len(head.biases)))
    return replace(head, inputs=nodes, weights=by_score)


@cache
def _inputs_read(function: str, zero_params: tuple[int, ...]) -> list[int]:
    expr = substitute(FUNCTIONS[function].expr, {param_at(k): ZERO for k in zero_params})
    return sorted({node.index for node in expr.walk() if node.op == "input"}) or [0]


def fold_zero_terms(network: Network) -> Network:
    """Stop reading nodes that only ever meet zero coefficients."""

    def trimmed(neuron: Neuron) -> Neuron:
        if all(neuron.params):
            return neuron
        read = _inputs_read(neuron.function, tuple(k for k, value in enumerate(neuron.params) if not value))
        inputs = tuple(node if k in read else neuron.inputs[read[0]] for k, node in enumerate(neuron.inputs))
        return replace(neuron, inputs=inputs)

    head = _rewired_head(network.head, range(len(network.features) + len(network.neurons)))
    return replace(network, neurons=tuple(map(trimmed, network.neurons)), head=head)


def share_common_nodes(network: Network) -> Network:
    """Point every reader of identical nodes at the first of them."""
    first: dict[Feature | Neuron, int] = {}
    renumber = [first.setdefault(feature, node) for node, feature in enumerate(network.features)]
    neurons = []
    for neuron in network.neurons:
        neurons.append(_rewired(neuron, renumber))
        renumber.append(first.setdefault(neurons[-1], len(renumber)))
    return replace(network, neurons=tuple(neurons), head=_rewired_head(network.head, renumber))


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
    return replace(
        network,
        features=tuple(network.features[node] for node in features),
        neurons=tuple(_rewired(network.neurons[node - n_features], renumber) for node in neurons),
        head=_rewired_head(network.head, renumber),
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


def simplified(model: Model) -> Model:
    """Fitted models already are. One that was written or edited by hand may list columns that it never reads."""
    return replace(model, network=simplify(model.network))
