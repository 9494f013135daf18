"""Join the networks grown for each score into one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gmdh_compile.network.columns import NumberTarget
from gmdh_compile.network.graph import Head, Network, Neuron
from gmdh_compile.network.model import Layer
from gmdh_compile.training.classic.growth import WIDENING, Grown
from gmdh_compile.training.dataset import Dataset, Trained

# A least-squares fit to 0 and 1 overshoots both, but no class is ever certain or impossible.
LEAST_PROBABILITY = 0.005


def assemble(dataset: Dataset, scores: Sequence[Grown]) -> Trained:
    features = {feature: None for grown in scores for feature in grown.pool.features}
    positions = {feature: node for node, feature in enumerate(features)}
    neurons: list[Neuron] = []
    outputs: dict[int, int] = {}
    for score, grown in enumerate(scores):
        pool = grown.pool
        renumber = {node: positions[feature] for node, feature in enumerate(pool.features)}
        if not pool.neurons:
            continue
        for node in replace(pool, members=pool.members[:1]).ancestors(renumber):
            neuron, (low, high) = pool.neuron(node), grown.bounds[node].tolist()
            outputs[score] = renumber[node] = len(features) + len(neurons)
            inputs = tuple(renumber[source] for source in neuron.inputs)
            neurons.append(Neuron(neuron.function, inputs, tuple(neuron.params[-1].tolist()), (low, high)))
    target = dataset.target
    spread, mean = (target.spread, target.mean) if isinstance(target, NumberTarget) else (1.0, 0.0)
    weights = tuple(tuple(spread * (own == score) for own in outputs) for score in range(len(scores)))
    biases = tuple(mean if grown.pool.neurons else mean + spread * grown.mean for grown in scores)
    if isinstance(target, NumberTarget):
        margin = WIDENING * (target.high - target.low)
        head = Head(tuple(outputs.values()), weights, biases, "none", (target.low - margin, target.high + margin))
    else:
        least = min(LEAST_PROBABILITY, max(min(dataset.class_counts), 1) / dataset.n_rows / 10)
        head = Head(tuple(outputs.values()), weights, biases, "share", (least, 1 - least))
    return Trained(Network(dataset.columns, target, tuple(features), tuple(neurons), head), _history(scores, spread))


def _history(scores: Sequence[Grown], spread: float) -> tuple[Layer, ...]:
    """A class whose network has stopped adds no candidates or neurons, and keeps its last errors."""
    layers = []
    for layer in range(1, max(len(grown.rounds) for grown in scores)):
        growing = [grown.rounds[layer] for grown in scores if layer < len(grown.rounds)]
        errors = spread * np.sqrt(np.mean([grown.rounds[: layer + 1][-1].errors for grown in scores], axis=0))
        layers.append(Layer(sum(r.candidates for r in growing), sum(r.neurons for r in growing), *errors.tolist()))
    return tuple(layers)
