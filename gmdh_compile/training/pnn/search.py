"""The two nested loops: the outer raises the complexity, and the inner improves the models at that complexity."""

from collections.abc import Callable

import numpy as np

from gmdh_compile.training.pnn.models import Models, converge
from gmdh_compile.training.pnn.moves import grow
from gmdh_compile.training.pnn.problem import Problem
from gmdh_compile.training.pnn.restarts import on_few_rows, without_weak_terms

# Small tables need many models to find the right one, and can afford them. The budget is in cells of all folds.
MAX_BEAM, MAX_BEAM_WITHOUT_FOLDS, BEAM_BUDGET = 8, 32, 200_000
MAX_ROUNDS = 4
# A move's robust loss is only estimated, so more models are converged than the beam keeps.
ROBUST_SURPLUS = 2
# In more rows than this, a few outliers cannot hide the first term.
RANDOM_START_ROWS = 100


class Search:
    """Keeps, for each number of terms, a beam of each fold's best models."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        cells = problem.held_out.size * (len(problem.x) + 10)
        folds = np.arange(len(problem.held_out))
        self._width = int(np.clip(BEAM_BUDGET // cells, 1, MAX_BEAM if len(folds) > 1 else MAX_BEAM_WITHOUT_FOLDS))
        self._beams = [converge(problem, folds, np.zeros((len(folds), 0, 1), np.int64), problem.fold_weights)]

    def run(self, power: int, max_terms: int, enough: Callable[[list[Models]], bool]) -> list[Models]:
        """Each fold's best model of 0, 1, 2… terms up to this power, building on the models of lower powers."""
        self._beams = [beam.with_room_for(power) for beam in self._beams]
        sizes = [self._beams[0]]
        while len(sizes) <= max_terms and not enough(sizes):
            sizes.append(self._settle(len(sizes)))
        # A term may show itself only beside others that then turn out to be needless.
        for size in range(len(sizes) - 1, 1, -1):
            smaller = without_weak_terms(self._problem, self._beams[size].best(2))
            sizes[size - 1] = self._offer(converge(self._problem, smaller.fold, smaller.terms, smaller.weight))
        return sizes

    def _offer(self, models: Models) -> Models:
        """Let models compete for their beam, and give each fold's best."""
        size = models.terms.shape[1]
        self._beams[size : size + 1] = [Models.join([*self._beams[size : size + 1], models]).best(self._width)]
        return self._beams[size].best(1)

    def _settle(self, size: int) -> Models:
        """The inner loop: add a term, then exchange weak terms for as long as a fold's best model improves."""
        problem, parents = self._problem, self._beams[size - 1]
        if problem.robust and size == 1 and len(problem.y) <= RANDOM_START_ROWS:
            parents = Models.join([parents, on_few_rows(problem, parents)])
        count = self._width * (ROBUST_SURPLUS if problem.robust else 1)
        best, tried = self._offer(grow(problem, parents, count)), parents.key
        improved = np.ones(len(best.fold), bool)
        for _ in range(MAX_ROUNDS):
            beam = self._beams[size]
            smaller = without_weak_terms(problem, beam.take(improved[beam.fold]))
            parents = smaller.take(~np.isin(smaller.key, tried)).best(self._width)
            tried = np.concatenate([tried, parents.key])
            if not len(parents.key):
                break
            before, best = best, self._offer(grow(problem, parents, count))
            improved = best.loss < before.loss - 1e-6
            if not improved.any():
                break
        return best
