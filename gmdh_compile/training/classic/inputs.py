"""The first layer: which features there are, where their values lie, and where their zero was before centring."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import Column, NumberColumn, NumberTarget
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.training.classic.families import Allowed
from gmdh_compile.training.classic.polynomials import most_telling
from gmdh_compile.training.dataset import Batch, Dataset, responses
from gmdh_compile.training.moments import pair_moments


class Traits(NamedTuple):
    """What is known of each member of a pool."""

    bounds: Floats  # [members, 2]
    # What to add to it to make it proportional to the user's own quantity.
    shifts: Floats
    # How far the targets may disagree on its value.
    doubts: Floats


@dataclass(frozen=True)
class Inputs:
    features: tuple[Feature, ...]
    traits: Traits
    # Every neuron estimates the target, so they all have its shift.
    neuron_shift: float


def describe_inputs(dataset: Dataset, features: tuple[Feature, ...], allowed: Allowed) -> Inputs:
    target = dataset.target
    shifts = [f.params[3] * f.params[4] if f.encoding == "scaled" else 0.0 for f in features]
    neuron_shift = target.mean / target.spread if isinstance(target, NumberTarget) else 0.0
    bounds = np.tile([-np.inf, np.inf], (len(features), 1))
    # Only a pole needs to know them.
    if allowed.curves or any(polynomial.divisor for polynomial in allowed.polynomials):
        for row, feature in zip(bounds, features, strict=True):
            extremes = _extremes(dataset.columns[feature.column])
            values = encode([feature], np.broadcast_to(extremes, (len(dataset.columns), len(extremes))))
            row[:] = values.min(), values.max()
    return Inputs(features, Traits(bounds, np.array(shifts), np.zeros(len(features))), neuron_shift)


def _extremes(column: Column) -> Floats:
    if isinstance(column, NumberColumn):
        return np.array([-np.inf, np.inf, np.nan])
    return np.arange(column.unseen_code + 1.0)


def screen(
    dataset: Dataset, features: tuple[Feature, ...], sample: Batch, score: int, limit: int
) -> tuple[Feature, ...]:
    """At most `limit` features: those whose own parabola explains most of the score."""
    if len(features) <= limit:
        return features
    parabola = ((0,), (1,), (2,))
    response = responses(dataset.target, sample.y)[[score]]
    moments = pair_moments(encode(features, sample.x), response, sample.weight, (parabola,))
    return tuple(features[k] for k in most_telling(moments, len(features), parabola, limit))
