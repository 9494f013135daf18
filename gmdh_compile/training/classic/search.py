"""One layer's contest: fit every candidate over a pool, and keep the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.classic import passes
from gmdh_compile.training.classic.curves import CurveFit
from gmdh_compile.training.classic.families import Allowed, Polynomial
from gmdh_compile.training.classic.inputs import Traits
from gmdh_compile.training.classic.neurons import Neurons, best
from gmdh_compile.training.classic.passes import Sources, Survey
from gmdh_compile.training.classic.polynomials import fit_polynomials, inputs_to_try
from gmdh_compile.training.classic.pool import Layer, Pool, Rows
from gmdh_compile.training.classic.rounding import MAX_DOUBT, doubts

# Past this, a neuron over other neurons magnifies their rounding more than it adds.
MAX_COEFFICIENT = 1000.0
# How many candidates, and how many values of curves, one thread takes at a time.
POLYNOMIALS_AT_ONCE, CURVE_VALUES_AT_ONCE = 1024, 1 << 16


@dataclass(frozen=True)
class Search:
    allowed: Allowed
    width: int
    sources: Sources
    # The rows to which curves are fitted, for each split.
    sample: Sequence[Rows]
    jobs: int

    def run(self, pool: Pool, traits: Traits, survey: Survey, limit: float) -> tuple[int, Neurons]:
        """How many candidates were tried, and the best of those whose control error is under the limit."""
        tasks = []
        for polynomial in self.allowed.polynomials:
            members = inputs_to_try(polynomial, survey, pool.newest, traits.bounds, traits.shifts)
            tasks += [(polynomial, members[:, part]) for part in _parts(members.shape[1], POLYNOMIALS_AT_ONCE)]
        tried = sum(members.shape[1] for _, members in tasks) + len(self.allowed.curves) * pool.newest
        fit = partial(self._polynomials, pool, traits, survey)
        if tried > 8 * POLYNOMIALS_AT_ONCE:
            candidates = list(in_threads(lambda task: best([fit(*task)], self.width, limit), tasks, self.jobs))
        else:
            candidates = [fit(*task) for task in tasks]
        if curves := [self._curves(function, pool, traits.bounds) for function in self.allowed.curves]:
            squares = passes.trial_errors(self.sources, pool, [Layer(neurons, 0) for neurons in curves])
            for neurons, own in zip(curves, squares, strict=True):
                candidates.append(self._without_doubtful(replace(neurons, errors=survey.mean_errors(own)), traits))
        return tried, best(candidates, self.width, limit)

    def _polynomials(
        self, pool: Pool, traits: Traits, survey: Survey, polynomial: Polynomial, members: Ints
    ) -> Neurons:
        params, errors = fit_polynomials(survey, polynomial.design, polynomial.shifted, members)
        if pool.layers:
            # A shifted function's constant has to undo the shifts, however large they are.
            errors[1, abs(params[:, int(polynomial.shifted) :]).max(axis=(0, 1)) > MAX_COEFFICIENT] = np.inf
        inputs = members[::-1] if polynomial.swapped else members
        if polynomial.shifted:
            params = np.concatenate([params, np.tile(traits.shifts[inputs], (len(params), 1, 1))], axis=1)
        return self._without_doubtful(Neurons.of(polynomial.function, inputs, params, errors), traits)

    def _curves(self, function: str, pool: Pool, bounds: Floats) -> Neurons:
        """One of each of the newest members, with errors yet to be measured."""
        params = []
        for rows in self.sample:
            training = slice(int(rows.edges[1]))
            curve = CurveFit(function, rows.response[training], rows.weight[training])
            fit = partial(_fit_part, curve, rows.values(pool)[: pool.newest, training], bounds[: pool.newest])
            parts = _parts(pool.newest, CURVE_VALUES_AT_ONCE // max(training.stop, 1) or 1)
            params.append(np.concatenate(list(in_threads(fit, parts, self.jobs)), axis=1))
        return Neurons.of(function, np.arange(pool.newest)[None], np.array(params), np.zeros((2, pool.newest)))

    def _without_doubtful(self, neurons: Neurons, traits: Traits) -> Neurons:
        if self.allowed.curves:
            neurons.errors[1, doubts(neurons, traits.bounds, traits.doubts) > MAX_DOUBT] = np.inf
        return neurons


def _fit_part(curve: CurveFit, inputs: Floats, bounds: Floats, part: slice) -> Floats:
    return curve.fit(inputs[part], bounds[part])


def _parts(count: int, size: int) -> Iterator[slice]:
    """There is always one, even if it is empty."""
    return (slice(start, start + size) for start in range(0, max(count, 1), size))
