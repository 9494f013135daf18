"""The move a·wi + b·wj·wl, which adds a product to a model by solving for two coefficients.

wi is a model of the current beam, wl an input, and wj a one-term model: the constant, a term of wi, or one of the
best products of the step before. Each step thus raises the power by one, and no step lists all monomials.
"""

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.pnn.models import Models, converge, design_of, fit_loss, leaders, solve
from gmdh_compile.training.pnn.problem import Problem

# A product with less than this share of its squares outside a model adds only rounding to it.
NOVEL = 1e-10
# The values that one thread works on at a time: few enough to stay in cache.
CHUNK_VALUES = 2**16


class _Moves:
    """All moves from a batch of models, scored from inner products."""

    def __init__(self, problem: Problem, parents: Models) -> None:
        self._problem = problem
        weight, residual = parents.weight, parents.residual
        total = weight.sum(axis=1, keepdims=True)
        fitted = problem.y - residual
        fitted -= (weight * fitted).sum(axis=1, keepdims=True) / total
        # The constant model has no direction of its own, only rounding.
        length = np.sqrt((weight * fitted**2).sum(axis=1, keepdims=True) + 1e-20 * total)
        self._linear = weight[:, None] * np.stack([residual, total**-0.5 * problem.x[0], fitted / length], axis=1)
        self._square = np.stack([weight, weight * residual**2], axis=1)

    def _products(self, vectors: Floats, left: Floats, right: Floats) -> Floats:
        """[vectors, models, left × right], by one matrix product."""
        rows = (vectors[:, :, None] * left[:, None]).reshape(-1, left.shape[2])
        return np.asarray(rows @ right.T).reshape(*vectors.shape[:2], -1).swapaxes(0, 1)

    def best(self, left: Ints, values: Floats, count: int, exploring: bool) -> Ints:
        """Each model's best `count` products [models, count, power] of a monomial in `left` and an input."""
        problem = self._problem
        with_residual, with_constant, with_model = self._products(self._linear, values, problem.x[1:])
        squares, with_errors = self._products(self._square, values**2, problem.squares[1:])
        # The residual is orthogonal to wi, so this is what the 2×2 system takes off the sum of squares.
        novel = squares - with_constant**2 - with_model**2
        allowed = (novel > NOVEL * squares) & self._within_power(left)
        scores = [np.where(allowed, with_residual**2 / (novel + 1e-300), -1)]
        if exploring:
            # Where inputs have both signs, no part of a product is correlated with it, but it is large where they are.
            scores.append(np.where(allowed, with_errors / (squares + 1e-300), -1))
        ranked = np.stack([_largest(score, 2 * count) for score in scores], axis=2).reshape(len(left), -1)
        which, factor = np.divmod(ranked, len(problem.x) - 1)
        models = np.arange(len(left))[:, None]
        products = left[models, which]
        products[..., -1] = np.where(products[..., -1], products[..., -1], factor + 1)
        chosen = np.argsort(_repeats(problem.keys(products)), axis=1, kind="stable")[:, :count]
        return np.asarray(-np.sort(-products[models, chosen], axis=2))

    def _within_power(self, left: Ints) -> Floats:
        allowed = np.ones((*left.shape[:2], len(self._problem.x)), bool)
        np.put_along_axis(allowed, left, ~self._problem.indicators[left], axis=2)
        return (allowed[..., 1:] & (left[..., -1:] == 0)).reshape(len(left), -1)


def _largest(scores: Floats, count: int) -> Ints:
    if scores.shape[1] <= 8 * count:
        return np.argsort(-scores, axis=1)[:, :count]
    top = np.argpartition(-scores, count, axis=1)[:, :count]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1), axis=1)


def _repeats(keys: Ints):
    """Whether each key has come before in its row."""
    return (keys[:, :, None] == keys[:, None]).argmax(axis=2) < np.arange(keys.shape[1])


def _shortlist(problem: Problem, parents: Models, breadth: int) -> tuple[Ints, Floats]:
    """Each model's most promising new terms, and its loss with each once all coefficients have converged."""
    moves, (n_models, n_terms, power) = _Moves(problem, parents), parents.terms.shape
    terms = [np.zeros((n_models, 1, power), np.int64)]
    values = [problem.values(terms[0])]
    for step in range(1, power + 1):
        terms.append(moves.best(terms[-1], values[-1], breadth, exploring=step < power))
        values.append(problem.values(terms[-1]))
    if n_terms and power > 1:
        terms.append(moves.best(parents.terms, problem.values(parents.terms), breadth, exploring=False))
        values.append(problem.values(terms[-1]))
    new, shortlist = np.concatenate(values[1:], axis=1), np.concatenate(terms[1:], axis=1)
    design = design_of(problem, parents.terms)
    weighted = design * parents.weight[:, None]
    shared = weighted @ new.mT
    with_residual = (new @ (parents.weight * parents.residual)[..., None])[..., 0]
    squares = (np.square(new, out=new) @ parents.weight[..., None])[..., 0]
    novel = squares - (shared * solve(weighted @ design.mT, shared)).sum(axis=1)
    adds = novel > NOVEL * squares
    before = (parents.weight * parents.residual**2).sum(axis=1, keepdims=True)
    after = before - with_residual**2 / np.where(adds, novel, np.inf)
    rows = np.count_nonzero(parents.weight, axis=1)[:, None]
    # This difference of sums cannot resolve a nearly perfect fit.
    change = fit_loss(np.maximum(after, 1e-12 * before), rows, n_terms + 1) - fit_loss(before, rows, n_terms + 1)
    return shortlist, np.where(adds, parents.loss[:, None] + change + problem.surprise(shortlist), np.inf)


def grow(problem: Problem, parents: Models, breadth: int, count: int) -> Models:
    """The best `count` models in each fold that have one more term. Each step of a move keeps `breadth` products."""
    size = max(1, CHUNK_VALUES // (breadth * max(problem.x.shape)))
    chunks = [parents.take(slice(start, start + size)) for start in range(0, len(parents.fold), size)]
    parts = in_threads(lambda chunk: _shortlist(problem, chunk, breadth), chunks, min(problem.jobs, len(chunks)))
    shortlist, loss = map(np.concatenate, zip(*parts, strict=True))
    source = np.repeat(np.arange(len(loss)), loss.shape[1])
    fold = parents.fold[source]
    terms = np.concatenate([parents.terms[source], shortlist.reshape(len(source), 1, -1)], axis=1)
    chosen = leaders(fold, problem.structure_keys(fold, terms), loss.ravel(), count)
    return converge(problem, fold[chosen], terms[chosen], parents.weight[source[chosen]])
