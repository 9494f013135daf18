"""Batches of models with equally many terms, and the convergence of their coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.pnn import robust
from gmdh_compile.training.pnn.problem import EXACT, Problem

# Just above rounding, as a share of a term's sum of squares. It keeps singular systems solvable.
RIDGE = 1e-13


class Models(NamedTuple):
    fold: Ints
    terms: Ints  # [models, terms, power]; every model also has a constant
    key: Ints
    weight: Floats  # [models, rows]: 0 where a row is held out or not trusted
    residual: Floats  # [models, rows], also where the weight is 0
    loss: Floats  # the cost in nats of describing the fold's rows with this model

    def take(self, chosen: Ints | Mask | slice) -> Models:
        return Models._make(field[chosen] for field in self)

    def best(self, count: int) -> Models:
        """The best distinct models of each fold, ordered by fold and then by loss."""
        return self.take(leaders(self.fold, self.key, self.loss, count))

    def with_room_for(self, power: int) -> Models:
        return self._replace(terms=np.pad(self.terms, [(0, 0), (0, 0), (0, power - self.terms.shape[2])]))

    @staticmethod
    def join(batches: Sequence[Models]) -> Models:
        return Models._make(map(np.concatenate, zip(*batches, strict=True)))


def first_of_each(keys: Ints) -> Ints:
    return np.sort(np.unique(keys, return_index=True)[1])


def leaders(fold: Ints, key: Ints, loss: Floats, count: int) -> Ints:
    """The positions of the `count` smallest losses in each fold, counting each key once."""
    order = np.lexsort((loss, fold))
    order = order[first_of_each(key[order])]
    ranks = np.arange(len(order)) - np.searchsorted(fold[order], fold[order])
    return np.asarray(order[ranks < count])


def design_of(problem: Problem, terms: Ints) -> Floats:
    """The constant and the terms [models, 1 + terms, rows], centred so that their products keep their digits."""
    design = problem.values(np.concatenate([np.zeros((len(terms), 1, terms.shape[2]), np.int64), terms], axis=1))
    design[:, 1:] -= design[:, 1:].mean(axis=2, keepdims=True)
    return design


def solve(gram: Floats, right: Floats) -> Floats:
    """By LAPACK, since compiling the kernel that the other trainers share takes longer than a small table's fit."""
    return np.asarray(np.linalg.solve(gram + np.eye(gram.shape[1]) * (RIDGE * gram + 1e-200), right))


def residuals(design: Floats, weight: Floats, y: Floats) -> Floats:
    weighted = design * weight[:, None]
    coefficients = solve(weighted @ design.mT, (weighted @ y)[..., None])
    return np.asarray(y - (coefficients.mT @ design)[:, 0])


def noise_cost(squares: Floats, rows: Ints, n_terms: int) -> Floats:
    """The negative log-likelihood of a sum of squared residuals, up to a constant."""
    return np.asarray(np.maximum(rows - n_terms - 1, 1) / 2 * np.log(np.maximum(squares / rows, EXACT**2)))


def least_squares(problem: Problem, fold: Ints, terms: Ints, weight: Floats) -> Models:
    residual = residuals(design_of(problem, terms), weight, problem.y)
    loss = noise_cost((weight * residual**2).sum(axis=1), np.count_nonzero(weight, axis=1), terms.shape[1])
    loss += problem.term_cost(terms).sum(axis=1)
    return Models(fold, terms, problem.structure_keys(fold, terms), weight, residual, loss)


def converge(problem: Problem, fold: Ints, terms: Ints, weight: Floats) -> Models:
    """Give structures the coefficients that repeated moves among their own terms tend to: the regression's.

    An M-regression only begins from these row weights.
    """
    if not problem.robust:
        return least_squares(problem, fold, terms, weight)
    design = design_of(problem, terms)
    weight, residual, loss = robust.regress(
        lambda models, weight: residuals(design[models], weight, problem.y),
        problem.fold_weights[fold],
        weight,
        terms.shape[1],
    )
    loss += problem.term_cost(terms).sum(axis=1)
    return Models(fold, terms, problem.structure_keys(fold, terms), weight, residual, loss)
