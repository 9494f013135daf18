"""Join the networks grown for each score into one."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network.columns import NumberTarget
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Head, Network, Neuron
from gmdh_compile.network.model import Layer
from gmdh_compile.training.classic.growth import WIDENING, Grown
from gmdh_compile.training.classic.neurons import NAMES, Neurons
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
        nodes = np.array([positions[feature] for feature in pool.features])
        needed = pool.ancestors(np.arange(len(pool)) == 0)
        for layer, wanted, bounds in zip(pool.layers, needed[1:], grown.bounds, strict=True):
            lanes = np.flatnonzero(wanted[: len(layer.neurons)])
            own = np.full(len(layer.neurons), -1)
            own[lanes] = len(features) + len(neurons) + np.arange(len(lanes))
            neurons += _frozen(layer.neurons, lanes, nodes, bounds)
            nodes = layer.follow(own, nodes)
            outputs[score] = int(nodes[0])
    target = dataset.target
    spread, mean = (target.spread, target.mean) if isinstance(target, NumberTarget) else (1.0, 0.0)
    weights = tuple(tuple(spread * (own == score) for own in outputs) for score in range(len(scores)))
    biases = tuple(mean if grown.pool.layers else mean + spread * grown.mean for grown in scores)
    if isinstance(target, NumberTarget):
        margin = WIDENING * (target.high - target.low)
        head = Head(tuple(outputs.values()), weights, biases, "none", (target.low - margin, target.high + margin))
    else:
        least = min(LEAST_PROBABILITY, max(min(dataset.class_counts), 1) / dataset.n_rows / 10)
        head = Head(tuple(outputs.values()), weights, biases, "share", (least, 1 - least))
    return Trained(Network(dataset.columns, target, tuple(features), tuple(neurons), head), _history(scores, spread))


def _frozen(neurons: Neurons, lanes: Ints, nodes: Ints, bounds: Floats) -> Iterator[Neuron]:
    columns = neurons.functions, nodes[neurons.inputs], neurons.params[-1], bounds
    for function, inputs, params, (low, high) in zip(*(column[lanes].tolist() for column in columns), strict=True):
        formula = FUNCTIONS[NAMES[function]]
        yield Neuron(formula.name, tuple(inputs[: formula.n_inputs]), tuple(params[: formula.n_params]), (low, high))


def _history(scores: Sequence[Grown], spread: float) -> tuple[Layer, ...]:
    """A class whose network has stopped adds no candidates or neurons, and keeps its last errors."""
    layers = []
    for layer in range(1, max(len(grown.rounds) for grown in scores)):
        growing = [grown.rounds[layer] for grown in scores if layer < len(grown.rounds)]
        latest = [grown.rounds[: layer + 1][-1] for grown in scores]
        training = spread * sqrt(fmean([r.training_error for r in latest]))
        control = spread * sqrt(fmean([r.control_error for r in latest]))
        layers.append(Layer(sum(r.candidates for r in growing), sum(r.neurons for r in growing), training, control))
    return tuple(layers)
