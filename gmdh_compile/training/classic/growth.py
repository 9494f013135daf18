"""Grow the network for one score: a number, or one class against the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.errors import InputError
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.classic import passes
from gmdh_compile.training.classic.curves import CurveFit
from gmdh_compile.training.classic.families import Allowed, Polynomial
from gmdh_compile.training.classic.inputs import Inputs
from gmdh_compile.training.classic.neurons import Neurons, best, improves
from gmdh_compile.training.classic.passes import CONSTANT, Sources, Survey
from gmdh_compile.training.classic.polynomials import fit_polynomials, inputs_to_try
from gmdh_compile.training.classic.pool import Layer, Pool, Rows

# Bounds reach this share of their width past the values seen.
WIDENING = 0.05
# A candidate this many times worse than a constant is wild somewhere, and no later layer should build on it.
WILD = 2.0
# Past this, a neuron over other neurons magnifies their rounding more than it adds.
MAX_COEFFICIENT = 1000.0
# How many candidates, and how many values of curves, one thread takes at a time.
POLYNOMIALS_AT_ONCE, CURVE_VALUES_AT_ONCE = 2048, 1 << 16


class Round(NamedTuple):
    candidates: int
    neurons: int
    # The best neuron's mean squares.
    training_error: float
    control_error: float


@dataclass(frozen=True)
class Grown:
    """The output is the first member of the pool, or `mean` if no neuron is better than that."""

    pool: Pool
    bounds: Sequence[Floats]  # [members, 2] for the first pool, and for each one after it
    mean: float
    # The constant comes first.
    rounds: Sequence[Round]


@dataclass(frozen=True)
class Grower:
    allowed: Allowed
    width: int
    max_layers: int
    connections: str
    inputs: Inputs
    sources: Sources
    # The rows to which curves are fitted, for each split.
    sample: Sequence[Rows]
    jobs: int
    progress: Callable[[float], None]

    def grow(self) -> Grown:
        pool, shifts = Pool(self.inputs.features), self.inputs.shifts
        survey = passes.survey(self.sources, pool, self.allowed.polynomials, shifts)
        if not survey.weights.all():
            raise InputError("the split leaves no training rows or no control rows: change it, or use folds")
        mean, errors = fit_polynomials(survey, CONSTANT, False, np.zeros((1, 1), np.int64))
        bounds, rounds = [self.inputs.bounds], [Round(0, 0, *errors[:, 0].tolist())]
        limit = WILD * rounds[0].control_error
        for depth in range(1, self.max_layers + 1):
            tried, survivors = self._search(pool, survey, bounds[-1], shifts, limit)
            if not len(survivors) or not improves(survivors.errors[1, 0], rounds[-1].control_error):
                break
            carried = {"previous": 0, "previous+inputs": len(pool.features), "any": len(pool)}[self.connections]
            layer = Layer(survivors, carried)
            deeper = Pool(pool.features, (*pool.layers, layer))
            shifts = layer.follow(np.full(len(survivors), self.inputs.neuron_shift), shifts)
            polynomials = self.allowed.polynomials if depth < self.max_layers else ()
            survey = passes.survey(self.sources, deeper, polynomials, shifts)
            # Errors from moments cancel near a perfect fit, so the last word goes to the neuron's own outputs.
            result = Round(tried, len(survivors), *survey.mean_errors(survey.sums.errors)[:, 0].tolist())
            if not improves(result.control_error, rounds[-1].control_error):
                break
            ranges = survey.sums.ranges
            bounds.append(layer.follow((ranges + WIDENING * (ranges[0] + ranges[1])).T * (-1, 1), bounds[-1]))
            rounds.append(result)
            pool = deeper
            self.progress(depth / self.max_layers)
        return Grown(pool, bounds, float(mean[-1, 0, 0]), rounds)

    def _search(self, pool: Pool, survey: Survey, bounds: Floats, shifts: Floats, limit: float) -> tuple[int, Neurons]:
        """How many candidates were tried, and the best of them."""

        def fit(task: tuple[Polynomial, Ints]) -> Neurons:
            polynomial, members = task
            params, errors = fit_polynomials(survey, polynomial.design, polynomial.shifted, members)
            if pool.layers:
                errors[1, abs(params[:, polynomial.shifted :]).max(axis=(0, 1)) > MAX_COEFFICIENT] = np.inf
            inputs = members[::-1] if polynomial.swapped else members
            if polynomial.shifted:
                params = np.concatenate([params, np.tile(shifts[inputs], (len(params), 1, 1))], axis=1)
            fitted = Neurons.of(polynomial.function, inputs, params, errors)
            return best([fitted], self.width, limit) if many else fitted

        tasks = []
        for polynomial in self.allowed.polynomials:
            members = inputs_to_try(polynomial, survey, pool.newest, bounds, shifts)
            tasks += [(polynomial, members[:, part]) for part in _parts(members.shape[1], POLYNOMIALS_AT_ONCE)]
        tried = sum(members.shape[1] for _, members in tasks)
        many = tried > 2 * POLYNOMIALS_AT_ONCE
        candidates = [*in_threads(fit, tasks, self.jobs if many else 1)]
        if self.allowed.curves:
            curves = [self._fit_curves(function, pool, bounds) for function in self.allowed.curves]
            squares = passes.trial_errors(self.sources, pool, [Layer(neurons, 0) for neurons in curves])
            candidates += [replace(n, errors=survey.mean_errors(s)) for n, s in zip(curves, squares, strict=True)]
            tried += len(curves) * pool.newest
        if not tried and not pool.layers:
            raise InputError(
                "none of the chosen functions applies to these columns: a pair needs two of them, "
                "and a ratio a divisor that stays clear of 0"
            )
        return tried, best(candidates, self.width, limit)

    def _fit_curves(self, function: str, pool: Pool, bounds: Floats) -> Neurons:
        """One of each of the newest members, with errors yet to be measured."""
        params = []
        for rows in self.sample:
            training = slice(len(rows.sides[0]))
            curve = CurveFit(function, rows.response[training], rows.weight[training])
            fit = partial(_fit_part, curve, rows.values(pool)[: pool.newest, training], bounds[: pool.newest])
            parts = _parts(pool.newest, max(1, CURVE_VALUES_AT_ONCE // max(training.stop, 1)))
            params.append(np.concatenate([*in_threads(fit, parts, self.jobs)], axis=1))
        return Neurons.of(function, np.arange(pool.newest)[None], np.array(params), np.zeros((2, pool.newest)))


def _fit_part(curve: CurveFit, inputs: Floats, bounds: Floats, part: slice) -> Floats:
    return curve.fit(inputs[part], bounds[part])


def _parts(count: int, size: int) -> Iterator[slice]:
    """There is always one, even if it is empty."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))
