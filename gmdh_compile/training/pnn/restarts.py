"""Other models to make moves from, so that neither an early term nor an outlier can trap the search."""

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.training.pnn.models import Models, design_of, first_of_each, least_squares, solve
from gmdh_compile.training.pnn.problem import Problem
from gmdh_compile.training.pnn.robust import closest_rows

WEAK_TERMS = 3
# With 3 outliers among 11 rows, 24 sets of 4 rows miss them all at least once in 997 of 1,000 cases.
RANDOM_STARTS, START_ROWS = 24, 4


def without_weak_terms(problem: Problem, models: Models) -> Models:
    """Each model without one term, for each of its weakest.

    What is left of a robust model cannot tell outliers from the lost term, so it keeps the rows that the whole model
    fitted best. Those are part of its key, since the same terms are worth trying again on other rows.
    """
    _, n_terms, power = models.terms.shape
    weak, weight = _weak_terms(problem, models), problem.fold_weights[models.fold]
    source, dropped = np.repeat(np.arange(len(weak)), weak.shape[1]), weak.ravel()
    terms = models.terms[source][np.arange(n_terms) != dropped[:, None]].reshape(len(source), n_terms - 1, power)
    key = problem.structure_keys(models.fold[source], terms)
    if problem.robust:
        trusted = closest_rows(models.residual, weight, n_terms)
        key, weight = key + problem.row_keys(trusted)[source], weight * trusted
    new = first_of_each(key)
    smaller = least_squares(problem, models.fold[source[new]], terms[new], weight[source[new]])
    return smaller._replace(key=key[new])


def _weak_terms(problem: Problem, models: Models) -> Ints:
    """The positions of the terms that each model would miss least."""
    n_models, n_terms, _ = models.terms.shape
    if n_terms <= WEAK_TERMS:
        return np.tile(np.arange(n_terms), (n_models, 1))
    design = design_of(problem, models.terms)
    weighted = design * models.weight[:, None]
    gram = weighted @ design.mT
    inverse = solve(gram, np.broadcast_to(np.eye(n_terms + 1), gram.shape))
    coefficients = (inverse @ (weighted @ problem.y)[..., None])[..., 0]
    missed = coefficients**2 / np.maximum(np.einsum("mii->mi", inverse), 1e-300)
    return np.argsort(missed[:, 1:], axis=1, kind="stable")[:, :WEAK_TERMS]


def on_few_rows(problem: Problem, constants: Models) -> Models:
    """The constant model on small random sets of rows. Until it has a term, it has no way to tell outliers."""
    starts = constants.take(np.repeat(np.arange(len(constants.fold)), RANDOM_STARTS))
    weight = problem.fold_weights[starts.fold]
    turns = np.where(weight > 0, np.random.default_rng(0).random(weight.shape), 1).argsort(axis=1).argsort(axis=1)
    return least_squares(problem, starts.fold, starts.terms, weight * (turns < START_ROWS))
