"""Choose the power and the number of terms by cross-validation, with the whole search inside each fold."""

from collections.abc import Sequence

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.dataset import Progress
from gmdh_compile.training.pnn.models import Models
from gmdh_compile.training.pnn.problem import EXACT, Problem
from gmdh_compile.training.pnn.search import Search
from gmdh_compile.training.splits import draw

LEAVE_ONE_OUT_ROWS = 24
FOLDS = 5
ENOUGH_HELD_OUT = 2000
AUTOMATIC_TERMS = 24
USUAL_POWER, AUTOMATIC_POWER = 4, 8
PATIENCE = 3
TAIL = 4
SE = 1.0


def folds(rows: Ints, seed: int, needed: bool = True) -> Mask:
    """The rows that each fold holds out [folds, rows], and then a fold that holds out none."""
    n_rows = len(rows)
    if not needed:
        return np.zeros((1, n_rows), bool)
    if n_rows <= LEAVE_ONE_OUT_ROWS:
        return np.eye(n_rows + 1, n_rows, dtype=bool)
    fold = draw(rows, seed, "pnn folds").argsort().argsort() * FOLDS // n_rows
    used = min(FOLDS, -(-ENOUGH_HELD_OUT * FOLDS // n_rows))
    return np.asarray(fold == np.array([*range(used), -1])[:, None])


def _losses(problem: Problem, candidates: Sequence[Models]) -> Floats:
    """[candidates, held-out rows]. Near the best typical error this is the squared error, but it grows slowly beyond."""
    fold, rows = np.nonzero(problem.held_out)
    squares = np.maximum(np.array([models.residual[fold, rows] for models in candidates]) ** 2, (10 * EXACT) ** 2)
    weight = problem.weight[rows]
    typical = 2.2 * np.median(squares, axis=1) if problem.robust else np.average(squares, axis=1, weights=weight)
    return np.asarray(weight * np.log1p(squares / (TAIL * typical.min())))


def _simplest_good(problem: Problem, candidates: Sequence[Models]) -> int:
    """The first candidate within a standard error of the best."""
    losses = _losses(problem, candidates)
    excess = losses - losses[losses.mean(axis=1).argmin()]
    return int(np.argmax(excess.mean(axis=1) <= SE * excess.std(axis=1) / np.sqrt(excess.shape[1]) + 1e-9))


def _pruned(sizes: Sequence[Models]) -> Models:
    """The largest of these sizes, unless on all rows its last terms explain less than they cost."""
    return min(sizes, key=lambda models: models.loss[-1])


def select(problem: Problem, max_power: int | None, max_terms: int | None, progress: Progress) -> Models:
    """Each fold's best model at the chosen complexity."""
    search = Search(problem)
    limit = min(max_terms or AUTOMATIC_TERMS, int(problem.fold_rows.min()) - 2) if len(problem.x) > 1 else 0

    def enough(sizes: list[Models]) -> bool:
        progress(f"Searching terms up to power {power}", (len(sizes) - 1) / limit)
        losses = np.array([m.loss[-1] for m in sizes]) if max_terms else _losses(problem, sizes).mean(axis=1)
        return bool(len(sizes) - 1 - losses.argmin() >= PATIENCE)

    found: dict[int, list[Models]] = {}
    for power in [max_power] if max_power else range(1, AUTOMATIC_POWER + 1):
        found[power] = search.run(power, limit, enough)
        complexities = sorted(
            (size, tried)
            for tried, sizes in found.items()
            for size in range(len(sizes))
            if not max_terms or sizes[size] is _pruned(sizes)
        )
        candidates = [found[tried][size] for size, tried in complexities]
        size, chosen = complexities[_simplest_good(problem, candidates) if len(candidates) > 1 else 0]
        if power >= USUAL_POWER and chosen < power:
            break
    return _pruned(found[chosen][: size + 1])
