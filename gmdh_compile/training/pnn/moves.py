"""The move a·wi + b·wj·wl, which adds a product to a model by solving for two coefficients.

wi is a model of the beam, wl an input, and wj a model of one term: the constant, one of the best products of the step
before, or a term of wi with or without one of its factors. No step lists all monomials.
"""

from functools import partial

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.pnn.models import RIDGE, Models, converge, design_of, leaders, noise_cost, solve
from gmdh_compile.training.pnn.problem import Problem
from gmdh_compile.training.pnn.products import Products
from gmdh_compile.training.pnn.robust import fewest_rows

# The newest terms of a model, in which a move may exchange one factor for another.
RECENT_TERMS = 6
# One thread works on as many models as have this many rows between them, so as to stay in cache.
CHUNK_ROWS = 2**13


def grow(problem: Problem, parents: Models, count: int) -> Models:
    """The best `count` models in each fold that have one more term than these."""
    size = max(1, CHUNK_ROWS // max(problem.x.shape))
    chunks = [parents.take(slice(start, start + size)) for start in range(0, len(parents.fold), size)]
    parts = in_threads(partial(_best_moves, problem), chunks, min(problem.jobs, len(chunks)))
    shortlist, loss = map(np.concatenate, zip(*parts, strict=True))
    source = np.repeat(np.arange(len(loss)), loss.shape[1])
    fold = parents.fold[source]
    terms = np.concatenate([parents.terms[source], shortlist.reshape(len(source), 1, -1)], axis=1)
    chosen = leaders(fold, problem.structure_keys(fold, terms), loss.ravel(), count)
    return converge(problem, fold[chosen], terms[chosen], parents.weight[source[chosen]])


def _best_moves(problem: Problem, parents: Models) -> tuple[Ints, Floats]:
    """The new terms of each model's best moves [models, moves, power], and its loss with each of them."""
    shortlist = _shortlist(problem, parents)
    squares, rows = _squares_with(problem, parents, problem.values(shortlist))
    costs = problem.term_cost(parents.terms).sum(axis=1, keepdims=True) + problem.term_cost(shortlist)
    return shortlist, noise_cost(squares, rows[:, None], parents.terms.shape[1] + 1) + costs


def _shortlist(problem: Problem, parents: Models) -> Ints:
    products, (n_models, n_terms, power) = Products(problem, parents), parents.terms.shape
    model = products.direction(np.where(parents.weight > 0, problem.y - parents.residual, 0)[:, None])
    steps = [np.zeros((n_models, 1, power), np.int64)]
    for step in range(1, power + 1):
        steps.append(products.best(model, steps[-1], exploring=step < power))
    if n_terms and power > 1:
        # A product much like a term adds little beside the whole model, so here wi is that term alone.
        terms = products.direction(problem.values(parents.terms, rough=True))
        divisors = _divisors(parents.terms[:, -RECENT_TERMS:]).reshape(n_models, -1, power)
        steps.append(products.best(terms, parents.terms))
        steps.append(products.best(terms[:, -RECENT_TERMS:].repeat(power, axis=1), divisors))
        steps.append(divisors)
    return np.concatenate(steps[1:], axis=1)


def _divisors(monomials: Ints) -> Ints:
    """Each monomial without one of its factors [..., factors, power]."""
    return -np.sort(-monomials[..., None, :] * (1 - np.eye(monomials.shape[-1], dtype=np.int64)))


def _squares_with(problem: Problem, parents: Models, new: Floats) -> tuple[Floats, Ints]:
    """Each model's sum of squares with each new term, once all coefficients converge, and the rows that it is over.

    In a robust search those are the rows that the model then fits best.
    """
    design, weight = design_of(problem, parents.terms), parents.weight
    weighted = design * weight[:, None]
    shared, squares = weighted @ new.mT, (new**2 @ weight[..., None])[..., 0]
    projection = solve(weighted @ design.mT, shared)
    novel = squares - (shared * projection).sum(axis=1)
    adds = novel > 100 * RIDGE * squares
    with_residual = (new @ (weight * parents.residual)[..., None])[..., 0]
    coefficient, rows = with_residual / np.where(adds, novel, np.inf), problem.fold_rows[parents.fold]
    if problem.robust:
        new -= projection.mT @ design
        new *= coefficient[..., None]
        new -= np.where(problem.held_out[parents.fold], 1e150, parents.residual)[:, None]
        np.square(new, out=new).sort(axis=2)
        rows = fewest_rows(rows, design.shape[1])
        after = (new @ (np.arange(weight.shape[1]) < rows[:, None])[..., None])[..., 0]
    else:
        before = (weight * parents.residual**2).sum(axis=1, keepdims=True)
        # This difference of sums cannot resolve a nearly perfect fit.
        after = np.maximum(before - coefficient * with_residual, 1e-12 * before)
    return np.where(adds, after, np.inf), rows
