"""Grow the network for one score: a number, or one class against the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.errors import InputError
from gmdh_compile.training.classic import passes
from gmdh_compile.training.classic.inputs import Inputs, Traits
from gmdh_compile.training.classic.neurons import improves
from gmdh_compile.training.classic.polynomials import fit_polynomials
from gmdh_compile.training.classic.pool import Encoder, Layer, Pool
from gmdh_compile.training.classic.rounding import doubts
from gmdh_compile.training.classic.search import Search

# How many of a pool's last members the next layer may read too.
CONNECTIONS: dict[str, Callable[[Pool], int]] = {
    "previous": lambda pool: 0,
    "previous+inputs": lambda pool: len(pool.features),
    "any": len,
}
# Bounds reach this share of their width past the values seen.
WIDENING = 0.05
# A candidate this many times worse than a constant is wild somewhere, and no later layer should build on it.
WILD = 2.0
# The last layers are not delivered if together they lower the root mean square error by less than this share.
NEGLIGIBLE = 1e-3
NO_ROWS = "the split leaves no training rows or no control rows: change it, or use folds"


class Round(NamedTuple):
    candidates: int
    neurons: int
    # The best neuron's mean squares.
    training_error: float
    control_error: float


@dataclass(frozen=True)
class Grown:
    """The output is the first member of the pool, or `mean` if the pool has no layers."""

    pool: Pool
    bounds: Sequence[Floats]  # [neurons, 2] for each layer
    mean: float
    # The constant comes first, then every layer that was grown, delivered or not.
    rounds: Sequence[Round]


def grow(inputs: Inputs, search: Search, connections: str, max_layers: int, progress: Callable[[float], None]) -> Grown:
    pool, traits = Pool(Encoder(inputs.features)), inputs.traits
    survey = passes.survey(search.sources, pool, search.allowed.polynomials, traits.shifts)
    if not survey.weights.all():
        raise InputError(NO_ROWS)
    mean, errors = fit_polynomials(survey, passes.CONSTANT, False, np.zeros((1, 1), np.int64))
    rounds = [Round(0, 0, *errors[:, 0].tolist())]
    bounds = []
    for depth in range(1, max_layers + 1):
        tried, survivors = search.run(pool, traits, survey, WILD * rounds[0].control_error)
        if not tried and not pool.layers:
            raise InputError(
                "none of the chosen functions applies to these columns: most need two of them, "
                "and a ratio needs one that stays clear of 0"
            )
        if not len(survivors) or not improves(survivors.errors[1, 0], rounds[-1].control_error):
            break
        layer = Layer(survivors, CONNECTIONS[connections](pool))
        deeper = Pool(pool.features, (*pool.layers, layer))
        shifts = layer.follow(np.full(len(survivors), inputs.neuron_shift), traits.shifts)
        survey = passes.survey(search.sources, deeper, search.allowed.polynomials, shifts)
        # Errors from moments cancel near a perfect fit, so the last word goes to the neuron's own outputs.
        result = Round(tried, len(survivors), *survey.mean_errors(survey.sums.errors)[:, 0].tolist())
        if not improves(result.control_error, rounds[-1].control_error):
            break
        low, high = survey.sums.low, survey.sums.high
        bounds.append(np.array([low - WIDENING * (high - low), high + WIDENING * (high - low)]).T)
        doubt = doubts(survivors, traits.bounds, traits.doubts) if search.allowed.curves else np.zeros(len(survivors))
        pool, traits = (
            deeper,
            Traits(layer.follow(bounds[-1], traits.bounds), shifts, layer.follow(doubt, traits.doubts)),
        )
        rounds.append(result)
        progress(depth / max_layers)
    enough = rounds[-1].control_error * (1 + NEGLIGIBLE) ** 2
    depth = next(depth for depth, result in enumerate(rounds) if result.control_error <= enough)
    return Grown(Pool(pool.features, pool.layers[:depth]), bounds[:depth], float(mean[-1, 0, 0]), rounds)
