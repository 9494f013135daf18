"""The two nested loops: the outer raises the complexity, and the inner improves the models at that complexity."""

from collections.abc import Callable

import numpy as np

from gmdh_compile.training.pnn.models import Models, converge, without_weak_terms
from gmdh_compile.training.pnn.moves import grow
from gmdh_compile.training.pnn.problem import Problem

MAX_BEAM = 8
BEAM_BUDGET = 200_000
BREADTH = 8
MAX_ROUNDS = 4
WEAK_TERMS = 3
ROBUST_TRIALS = 4


class Search:
    """`beams[k]` holds each fold's best models with k terms."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        folds = np.arange(len(problem.held_out))
        self._width = int(np.clip(BEAM_BUDGET // (problem.held_out.size * (len(problem.x) + 10)), 1, MAX_BEAM))
        self.beams = [converge(problem, folds, np.zeros((len(folds), 0, 1), np.int64), problem.fold_weights)]

    def best(self) -> list[Models]:
        return [beam.best(1) for beam in self.beams]

    def run(self, power: int, max_terms: int, enough: Callable[[list[Models]], bool]) -> list[Models]:
        """Search up to this power, from the models of the power before. Gives each size's best in each fold."""
        self.beams = [
            beam._replace(terms=np.pad(beam.terms, ((0, 0), (0, 0), (0, power - beam.terms.shape[2]))))
            for beam in self.beams
        ]
        size = 0
        while size < max_terms and not enough(self.best()[: size + 1]):
            size += 1
            self._settle(size)
        for larger in range(size, 1, -1):
            self._offer(without_weak_terms(self._problem, self.beams[larger].best(2), WEAK_TERMS))
        return self.best()[: size + 1]

    def _offer(self, models: Models) -> None:
        size = models.terms.shape[1]
        self.beams[size : size + 1] = [Models.join([*self.beams[size : size + 1], models]).best(self._width)]

    def _settle(self, size: int) -> None:
        """The inner loop: add a term, then exchange weak terms for as long as a fold's best model improves."""
        problem, parents = self._problem, self.beams[size - 1]
        count = self._width * (ROBUST_TRIALS if problem.robust else 1)
        tried, losses = parents.key, np.inf
        for _ in range(MAX_ROUNDS):
            self._offer(grow(problem, parents, BREADTH, count))
            beam = self.beams[size]
            best = beam.best(1).loss
            improved, losses = best < losses - 1e-6, best
            if size == 1 or not improved.any():
                return
            smaller = without_weak_terms(problem, beam.take(improved[beam.fold]), WEAK_TERMS)
            self._offer(smaller)
            parents = smaller.take(~np.isin(smaller.key, tried)).best(self._width)
            if not len(parents.key):
                return
            tried = np.concatenate([tried, parents.key])
