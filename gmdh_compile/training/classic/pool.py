"""The network so far, and the values of its nodes on one block of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.columns import Target
from gmdh_compile.network.encodings import LOOKUP
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.training.classic.neurons import MAX_INPUTS, MAX_PARAMS, Neurons
from gmdh_compile.training.classic.outputs import output_loop, reorder
from gmdh_compile.training.classic.splitting import Split
from gmdh_compile.training.dataset import Batch, responses


class Encoder(tuple[Feature, ...]):
    """The features, which make the first pool."""

    def apply(self, x: Floats, order: Ints, wanted: Mask) -> Floats:
        """Their values [features, rows], with the rows in this order. Those that are not wanted are left unset."""
        columns, params, by_encoding = self._tables
        out = np.empty((len(self), len(order)))
        for encoding, lanes in by_encoding.items():
            chosen = lanes[wanted[lanes]]
            if encoding == LOOKUP:
                out[chosen] = encode([self[lane] for lane in chosen], x)
            else:
                output_loop(encoding)(x, chosen, columns, params, out)
        reorder(out, wanted.nonzero()[0], order, np.empty(len(order)))
        return out

    @cached_property
    def _tables(self) -> tuple[Ints, Floats, dict[str, Ints]]:
        columns = np.array([[feature.column] * MAX_INPUTS for feature in self])
        params = np.array([(*feature.params, *[0.0] * MAX_PARAMS)[:MAX_PARAMS] for feature in self])
        encodings = np.array([feature.encoding for feature in self])
        return columns, params, {name: np.flatnonzero(encodings == name) for name in set(encodings.tolist())}


@dataclass(frozen=True)
class Layer:
    """Turns one pool into the next: these neurons, then the members that are carried over from the old pool's end."""

    neurons: Neurons
    carried: int

    def __len__(self) -> int:
        return len(self.neurons) + self.carried

    def apply(self, source: Floats, split: int, wanted: Mask | None = None) -> Floats:
        """The new pool's values [members, rows]. Those that are not wanted are left unset."""
        neurons, out = self.neurons, np.empty((len(self), source.shape[1]))
        for function, lanes in neurons.by_function:
            chosen = lanes if wanted is None else lanes[wanted[lanes]]
            output_loop(function)(source, chosen, neurons.inputs, neurons.params[split], out)
        if self.carried:
            out[-self.carried :] = source[-self.carried :]
        return out

    def follow(self, new: NDArray[Any], old: NDArray[Any]) -> NDArray[Any]:
        """Something known of each neuron, and of each member of the old pool, in the order of the new pool."""
        return np.concatenate([new, old[len(old) - self.carried :]])


@dataclass(frozen=True)
class Pool:
    """What the next layer may read: the features, changed by each layer in turn."""

    features: Encoder
    layers: tuple[Layer, ...] = ()

    def __len__(self) -> int:
        return len(self.layers[-1] if self.layers else self.features)

    @property
    def newest(self) -> int:
        """The last layer's members come first. Every candidate reads one of them, as other pairs have been tried."""
        return len(self.layers[-1].neurons if self.layers else self.features)

    def ancestors(self, wanted: Mask) -> list[Mask]:
        """Which members of the first pool, and of each one after it, the wanted members of this one depend on."""
        needed = [wanted]
        for layer, size in zip(self.layers[::-1], [len(self.features), *map(len, self.layers)][-2::-1], strict=True):
            own, carried = np.split(needed[-1], [len(layer.neurons)])
            needed.append(np.zeros(size, bool))
            needed[-1][size - layer.carried :] = carried
            needed[-1][layer.neurons.inputs[own]] = True
        return needed[::-1]

    @cached_property
    def needed(self) -> list[Mask]:
        return self.ancestors(np.ones(len(self), bool))


class Rows:
    """A batch as one split sees it: training rows first, then control rows.

    It remembers the values that it last computed. A block that stays in memory therefore computes one layer in
    each pass, and one that is read anew computes the pool's ancestors. Neurons need no clamp here, because their
    bounds are set to include these very values.
    """

    def __init__(self, batch: Batch, split: Split, position: int, target: Target, score: int) -> None:
        control = split.controls(batch.rows)
        self._split = position
        self._order = np.argsort(control, kind="stable")
        # A depth and the pool's values there. At depth 0 they are the batch's columns. Pools only get deeper.
        self._latest = 0, np.ascontiguousarray(batch.x)
        self.edges = np.array([0, len(batch) - np.count_nonzero(control), len(batch)])
        self.response = responses(target, batch.y)[score].take(self._order)
        self.weighted = bool((batch.weight != 1).any())
        self.weight = batch.weight.take(self._order) if self.weighted else np.require(batch.weight, None, ("C", "W"))

    def values(self, pool: Pool) -> Floats:
        """[members, rows]"""
        depth, values = self._latest
        if not depth:
            values = pool.features.apply(values, self._order, pool.needed[0])
        for k in range(depth, len(pool.layers)):
            values = pool.layers[k].apply(values, self._split, pool.needed[k + 1] if k + 1 < len(pool.layers) else None)
        # The features would be a second copy of the table.
        if len(pool.layers) > depth:
            self._latest = len(pool.layers), values
        return values


def arrange(splits: Sequence[Split], target: Target, score: int, batch: Batch) -> list[Rows]:
    return [Rows(batch, split, position, target, score) for position, split in enumerate(splits)]
