"""The network that every trainer produces and every target compiles."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import Column, Target
from gmdh_compile.network.encodings import ENCODINGS, LOOKUP
from gmdh_compile.network.expression import evaluate

Bounds = tuple[float, float]


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    """One encoding of one raw column."""

    encoding: str
    column: int
    params: tuple[float, ...] = ()


class Neuron(Struct, frozen=True, forbid_unknown_fields=True):
    """A function of earlier nodes, clamped to `bounds`. Nodes are numbered features first, then neurons."""

    function: str
    inputs: tuple[int, ...]
    params: tuple[float, ...]
    bounds: Bounds | None


class Head(Struct, frozen=True, forbid_unknown_fields=True):
    """Each score is a weighted sum of nodes plus a bias, clamped to `bounds`. The link turns scores into the answer.

    A number has one score and no link. Two classes have one score, for the second class; more have one each.
    `logistic` reads scores as log-odds; `share` reads them as probabilities that need only add up to 1, and
    needs bounds within (0, 1].
    """

    inputs: tuple[int, ...]
    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]
    link: Literal["none", "logistic", "share"]
    bounds: Bounds | None


class Network(Struct, frozen=True, forbid_unknown_fields=True):
    columns: tuple[Column, ...]
    target: Target
    features: tuple[Feature, ...]
    neurons: tuple[Neuron, ...]
    head: Head

    def depths(self) -> list[int]:
        """The layer of each node: 0 for a feature, and one more than its deepest input for a neuron."""
        depths = [0] * len(self.features)
        for neuron in self.neurons:
            depths.append(1 + max(depths[node] for node in neuron.inputs))
        return depths


def encode(features: Sequence[Feature], x: Floats) -> Floats:
    """Feature values [features, rows] from column values [columns, rows]."""
    values = np.empty((len(features), x.shape[1]))
    for row, feature in zip(values, features, strict=True):
        if feature.encoding == LOOKUP:
            np.take(feature.params, x[feature.column].astype(np.intp), out=row)
        else:
            row[:] = evaluate(ENCODINGS[feature.encoding].expr, [x[feature.column]], feature.params)
    return values
