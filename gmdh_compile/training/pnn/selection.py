"""Choose the power and the number of terms by cross-validation, with the whole search inside each fold."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.dataset import Progress
from gmdh_compile.training.pnn.models import Models
from gmdh_compile.training.pnn.problem import EXACT, Problem
from gmdh_compile.training.pnn.search import Search
from gmdh_compile.training.splits import draw

LEAVE_ONE_OUT_ROWS, FOLDS = 24, 5
# A large table runs only as many of its folds as hold out this many rows.
ENOUGH_HELD_OUT = 2000
AUTOMATIC_TERMS = 24
# Powers up to the first are always tried, since x1·x2·x3·x4 may show at no lower one.
USUAL_POWER, AUTOMATIC_POWER = 4, 6
# How far to go past the best complexity. An odd function gains nothing from the next power, only from the one after.
TERM_PATIENCE, POWER_PATIENCE = 3, 2
# Held-out errors count as squares up to this many times the best typical error, and for less beyond it.
ORDINARY_ERROR, ORDINARY_ROBUST_ERROR = 2, 3


def folds(rows: Ints, seed: int) -> Mask:
    """The rows that each fold holds out [folds, rows], and then a fold that holds out none."""
    n_rows = len(rows)
    if n_rows <= LEAVE_ONE_OUT_ROWS:
        return np.eye(n_rows + 1, n_rows, dtype=bool)
    fold = draw(rows, seed, "pnn folds").argsort().argsort() * FOLDS // n_rows
    used = min(FOLDS, round(ENOUGH_HELD_OUT * FOLDS / n_rows) or 1)
    return np.asarray(fold == np.array([*range(used), -1])[:, None])


def select(problem: Problem, max_power: int | None, max_terms: int | None, progress: Progress) -> Models:
    """Each fold's best model at the chosen complexity."""
    search = Search(problem)
    limit = min(max_terms or AUTOMATIC_TERMS, int(problem.fold_rows.min()) - 2) if len(problem.x) > 1 else 0

    def enough(power: int, sizes: list[Models]) -> bool:
        progress(f"Searching terms up to power {power}", (len(sizes) - 1) / limit)
        best = _cheapest(sizes) if max_terms else int(_held_out_losses(problem, sizes).mean(axis=1).argmin())
        return len(sizes) > best + TERM_PATIENCE

    found: dict[int, list[Models]] = {}
    complexities: list[tuple[int, int]] = []
    for power in [max_power] if max_power else range(1, AUTOMATIC_POWER + 1):
        sizes = found[power] = search.run(power, limit, partial(enough, power))
        complexities += [(size, power) for size in ([_cheapest(sizes)] if max_terms else range(len(sizes)))]
        complexities.sort()
        size, chosen = complexities[_simplest_good(problem, [found[tried][size] for size, tried in complexities])]
        if power >= max(USUAL_POWER, chosen + POWER_PATIENCE):
            break
    return found[chosen][_cheapest(found[chosen][: size + 1])]


def _cheapest(sizes: Sequence[Models]) -> int:
    """The size beyond which terms explain less of all the rows than they cost."""
    return int(np.argmin([models.loss[-1] for models in sizes]))


def _simplest_good(problem: Problem, candidates: Sequence[Models]) -> int:
    """The first candidate within a standard error of the best."""
    if len(candidates) == 1:
        return 0
    losses = _held_out_losses(problem, candidates)
    excess = losses - losses[losses.mean(axis=1).argmin()]
    return int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])))


def _held_out_losses(problem: Problem, candidates: Sequence[Models]) -> Floats:
    """[candidates, held-out rows]. One fold whose search went astray, or one outlier, must not decide alone."""
    fold, rows = np.nonzero(problem.held_out)
    squares = np.maximum(np.array([models.residual[fold, rows] for models in candidates]) ** 2, EXACT**2)
    weight = problem.weight[rows]
    if problem.robust:
        ratios = squares / (ORDINARY_ROBUST_ERROR**2 * np.median(squares, axis=1).min())
        losses = ratios / (1 + ratios)
    else:
        losses = np.log1p(squares / (ORDINARY_ERROR**2 * np.average(squares, axis=1, weights=weight).min()))
    # The same terms in another order differ by rounding, which should not favour a higher power.
    return np.asarray(weight * losses.round(6))
