"""The network so far, and the values of its nodes on one block of rows."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import Target
from gmdh_compile.network.expression import evaluate
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.training.classic.splitting import Split
from gmdh_compile.training.dataset import Batch, responses


@dataclass(frozen=True)
class Survivor:
    function: str
    inputs: tuple[int, ...]
    params: Floats  # [splits, parameters]
    layer: int


@dataclass(frozen=True)
class Pool:
    """The nodes that the next layer may read, newest first. Nodes are numbered features first, then neurons."""

    features: tuple[Feature, ...]
    neurons: tuple[Survivor, ...]
    members: tuple[int, ...]
    # The first members are the last layer. Every candidate reads one of them: the other pairs have been tried.
    newest: int

    def neuron(self, node: int) -> Survivor:
        return self.neurons[node - len(self.features)]

    def ancestors(self, known: Container[int]) -> list[int]:
        """What must be computed to get the members from the known nodes, in order."""
        needed: set[int] = set()
        waiting = list(self.members)
        while waiting:
            node = waiting.pop()
            if node not in needed and node not in known:
                needed.add(node)
                waiting += self.neuron(node).inputs if node >= len(self.features) else ()
        return sorted(needed)


class Rows:
    """A batch as one split sees it: training rows first, then control rows.

    It remembers the neurons that it last computed. A block that stays in memory therefore computes one layer in
    each pass, and one that is read anew computes the pool's ancestors. Neurons need no clamp here, because their
    bounds are set to include these very values.
    """

    def __init__(self, batch: Batch, split: Split, position: int, target: Target, score: int) -> None:
        control = split.controls(batch.rows)
        self._x, self._position = batch.x, position
        self._order = np.argsort(control, kind="stable")
        self._remembered: dict[int, Floats] = {}
        n_training = len(batch) - np.count_nonzero(control)
        self.sides = slice(n_training), slice(n_training, None)
        self.response = responses(target, batch.y)[score].take(self._order)
        self.weight = None if (batch.weight == 1).all() else batch.weight.take(self._order)

    def values(self, pool: Pool) -> Floats:
        """[members, rows]"""
        known = dict(self._remembered)
        needed = pool.ancestors(known)
        features = [node for node in needed if node < len(pool.features)]
        values = encode([pool.features[node] for node in features], self._x)
        for row in values:
            row[:] = row.take(self._order)
        known.update(zip(features, values, strict=True))
        if features == list(pool.members):
            return values

        def step(node: int) -> tuple[int, str]:
            return pool.neuron(node).layer, pool.neuron(node).function

        for (_, function), group in groupby(sorted(needed[len(features) :], key=step), step):
            nodes = list(group)
            known.update(zip(nodes, self._evaluate(function, [*map(pool.neuron, nodes)], known), strict=True))
        values = np.array([known[node] for node in pool.members])
        neurons = [node for node in pool.members if node >= len(pool.features)]
        kept = values if len(neurons) == len(values) else values[: len(neurons)].copy()
        self._remembered = dict(zip(neurons, kept, strict=True))
        return values

    def errors(self, predictions: Floats) -> Floats:
        """Sums of squares [sides, predictions]."""
        squares = predictions - self.response
        squares *= squares
        if self.weight is not None:
            squares *= self.weight
        return np.array([squares[:, side].sum(axis=1) for side in self.sides])

    def _evaluate(self, function: str, neurons: Sequence[Survivor], known: dict[int, Floats]) -> Floats:
        formula = FUNCTIONS[function]
        inputs = [np.array([known[neuron.inputs[slot]] for neuron in neurons]) for slot in range(formula.n_inputs)]
        params = np.array([neuron.params[self._position] for neuron in neurons])
        return evaluate(formula.expr, inputs, params.T[:, :, None])


def arrange(splits: Sequence[Split], target: Target, score: int, batch: Batch) -> list[Rows]:
    return [Rows(batch, split, position, target, score) for position, split in enumerate(splits)]
