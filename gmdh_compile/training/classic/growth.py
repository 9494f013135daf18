"""Grow the network for one score: a number, or one class against the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.errors import InputError
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.classic import passes
from gmdh_compile.training.classic.curves import CurveFit
from gmdh_compile.training.classic.families import Allowed, Polynomial
from gmdh_compile.training.classic.inputs import Inputs
from gmdh_compile.training.classic.passes import CONSTANT, Sources, Survey
from gmdh_compile.training.classic.polynomials import fit_polynomials, inputs_to_try
from gmdh_compile.training.classic.pool import Pool, Rows, Survivor
from gmdh_compile.training.classic.selection import ABSOLUTE_TIE, Candidate, best, exceeds, shortlist

# Bounds reach this share of their width past the values seen.
WIDENING = 0.05
# A candidate this many times worse than a constant is wild somewhere, and no later layer should build on it.
WILD = 2.0
# How many candidates, and how many values of curves, one thread takes at a time.
POLYNOMIALS_AT_ONCE, CURVE_VALUES_AT_ONCE = 2048, 1 << 16


@dataclass(frozen=True)
class Round:
    candidates: int
    neurons: int
    errors: Floats  # the best neuron's mean squares on the training rows, then on the control rows


@dataclass(frozen=True)
class Grown:
    """The output is the first member of the pool, or `mean` if no neuron is better than that."""

    pool: Pool
    bounds: Floats  # [nodes, 2]
    mean: float
    # The constant comes first.
    rounds: tuple[Round, ...]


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
        features = self.inputs.features
        pool = Pool(features, (), tuple(range(len(features))), len(features))
        survey = self._survey(pool, self.allowed.polynomials)
        if not all(any(m.weight for (_, side, _), m in survey.moments.items() if side == s) for s in (0, 1)):
            raise InputError("the split leaves no training rows or no control rows: change it, or use folds")
        mean, errors = fit_polynomials(survey, CONSTANT, False, np.zeros((1, 1), np.int64))
        grown = Grown(pool, self.inputs.bounds, float(mean[-1, 0, 0]), (Round(0, 0, errors[:, 0]),))
        for layer in range(1, self.max_layers + 1):
            to_beat = grown.rounds[-1].errors[1]
            tried, survivors = self._search(grown, survey)
            if not survivors or not exceeds(to_beat, survivors[0].errors[1]):
                break
            pool = self._extend(grown.pool, survivors, layer)
            survey = self._survey(pool, self.allowed.polynomials if layer < self.max_layers else ())
            # Errors from moments cancel near a perfect fit, so the last word goes to the neuron's own outputs.
            errors = survey.mean_errors(survey.errors)[:, 0]
            if not exceeds(to_beat, errors[1]):
                break
            margin = WIDENING * (survey.high - survey.low)
            bounds = np.concatenate([grown.bounds, np.column_stack([survey.low - margin, survey.high + margin])])
            grown = replace(grown, pool=pool, bounds=bounds, rounds=(*grown.rounds, Round(tried, pool.newest, errors)))
            self.progress(layer / self.max_layers)
        return grown

    def _survey(self, pool: Pool, polynomials: Sequence[Polynomial]) -> Survey:
        return passes.survey(self.sources, pool, polynomials, self.inputs.shifts(pool.members))

    def _extend(self, pool: Pool, survivors: list[Candidate], layer: int) -> Pool:
        first = len(pool.features) + len(pool.neurons)
        neurons = [Survivor(s.function, tuple(pool.members[k] for k in s.members), s.params, layer) for s in survivors]
        older = {"previous": (), "previous+inputs": range(len(pool.features)), "any": pool.members}[self.connections]
        members = (*range(first, first + len(neurons)), *older)
        return Pool(pool.features, (*pool.neurons, *neurons), members, len(neurons))

    def _search(self, grown: Grown, survey: Survey) -> tuple[int, list[Candidate]]:
        """How many candidates were tried, and the best of them, in order."""
        pool, limit = grown.pool, WILD * grown.rounds[0].errors[1] + ABSOLUTE_TIE
        bounds, shifts = grown.bounds[list(pool.members)], self.inputs.shifts(pool.members)

        def fit(task: tuple[Polynomial, Ints]) -> list[Candidate]:
            polynomial, members = task
            params, errors = fit_polynomials(survey, polynomial.design, polynomial.shifted, members)
            if polynomial.shifted:
                params = np.concatenate([params, np.tile(shifts[members], (len(params), 1, 1))], axis=1)
            return shortlist(polynomial.function, members, params, errors, self.width, limit)

        tasks = []
        for polynomial in self.allowed.polynomials:
            members = inputs_to_try(polynomial, survey, pool.newest, bounds + shifts[:, None])
            tasks += [(polynomial, members[:, part]) for part in _parts(members.shape[1], POLYNOMIALS_AT_ONCE)]
        tried = sum(members.shape[1] for _, members in tasks)
        candidates = [*chain(*in_threads(fit, tasks, self.jobs if tried > POLYNOMIALS_AT_ONCE else 1))]
        if self.allowed.curves and pool.newest:
            curves = {name: self._fit_curves(name, pool, bounds) for name in self.allowed.curves}
            errors = survey.mean_errors(passes.curve_errors(self.sources, pool, curves))
            for k, (name, params) in enumerate(curves.items()):
                candidates += shortlist(name, np.arange(pool.newest)[None], params, errors[:, k], self.width, limit)
            tried += len(curves) * pool.newest
        return tried, best(candidates, self.width)

    def _fit_curves(self, function: str, pool: Pool, bounds: Floats) -> Floats:
        """Parameters [splits, parameters, newest members]."""
        params = []
        for rows in self.sample:
            training = rows.sides[0]
            response, inputs = rows.response[training], rows.values(pool)[: pool.newest, training]
            curve = CurveFit(
                function, response, np.ones(len(response)) if rows.weight is None else rows.weight[training]
            )
            parts = _parts(pool.newest, CURVE_VALUES_AT_ONCE // max(len(response), 1))
            fit = partial(_fit_part, curve, inputs, bounds[: pool.newest])
            params.append(np.concatenate([*in_threads(fit, parts, self.jobs)], axis=1))
        return np.array(params)


def _fit_part(curve: CurveFit, inputs: Floats, bounds: Floats, part: slice) -> Floats:
    return curve.fit(inputs[part], bounds[part])


def _parts(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
