"""Batches of models with equally many terms, and the convergence of their coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.least_squares import NormalEquations
from gmdh_compile.training.pnn import robust
from gmdh_compile.training.pnn.problem import EXACT, Problem


class Models(NamedTuple):
    fold: Ints
    terms: Ints  # [models, terms, power]; every model also has a constant
    key: Ints
    weight: Floats  # [models, rows]: 0 where a row is held out or an outlier
    residual: Floats  # [models, rows], also where the weight is 0
    loss: Floats  # in nats; comparable within a fold and a number of terms

    def take(self, chosen: Ints | Mask | slice) -> Models:
        return Models(*(field[chosen] for field in self))  # type: ignore[arg-type]

    def best(self, count: int) -> Models:
        """The best distinct models of each fold, ordered by fold and then by loss."""
        return self.take(leaders(self.fold, self.key, self.loss, count))

    @staticmethod
    def join(batches: Sequence[Models]) -> Models:
        return Models(*map(np.concatenate, zip(*batches, strict=True)))


def leaders(fold: Ints, key: Ints, loss: Floats, count: int) -> Ints:
    """The positions of the `count` smallest losses in each fold, counting each key once."""
    order = np.lexsort((loss, fold))
    order = order[np.sort(np.unique(key[order], return_index=True)[1])]
    ranks = np.arange(len(order)) - np.searchsorted(fold[order], fold[order])
    return order[ranks < count]


def design_of(problem: Problem, terms: Ints) -> Floats:
    """The constant and the terms [models, 1 + terms, rows], centred so that their products keep their digits."""
    design = problem.values(np.concatenate([np.zeros((len(terms), 1, terms.shape[2]), np.int64), terms], axis=1))
    design[:, 1:] -= design[:, 1:].mean(axis=2, keepdims=True)
    return design


def solve(gram: Floats, right: Floats) -> Floats:
    """Normal equations with the models first."""
    return NormalEquations(gram.transpose(1, 2, 0), right.transpose(1, 2, 0)).solve().transpose(2, 0, 1)


def _residuals(design: Floats, weight: Floats, y: Floats) -> Floats:
    weighted = design * weight[:, None]
    coefficients = solve(weighted @ design.mT, (weighted @ y)[..., None])
    return np.asarray(y - (coefficients.mT @ design)[:, 0])


def fit_loss(squares: Floats, rows: Ints, n_terms: int) -> Floats:
    """The negative log-likelihood of a sum of squared residuals, up to a constant."""
    return np.asarray(np.maximum(rows - n_terms - 1, 1) / 2 * np.log(np.maximum(squares / rows, EXACT**2)))


def converge(problem: Problem, fold: Ints, terms: Ints, start: Floats) -> Models:
    """Give structures the coefficients that repeated moves among their own terms tend to: the regression's.

    An M-regression begins from the row weights `start`.
    """
    design, weight, n_terms = design_of(problem, terms), problem.fold_weights[fold], terms.shape[1]
    if problem.robust:
        weight, residual, loss = robust.regress(
            lambda chosen, weight: _residuals(design[chosen], weight, problem.y), weight, start, n_terms + 1
        )
    else:
        residual = _residuals(design, weight, problem.y)
        loss = fit_loss((weight * residual**2).sum(axis=1), problem.fold_rows[fold], n_terms)
    loss += problem.surprise(terms).sum(axis=1)
    return Models(fold, terms, problem.structure_keys(fold, terms), weight, residual, loss)


def without_weak_terms(problem: Problem, models: Models, count: int) -> Models:
    """Each model without one term, for each of the `count` terms that it would miss least."""
    n_models, n_terms, power = models.terms.shape
    dropped = np.tile(np.arange(n_terms), (n_models, 1))
    if n_terms > count:
        design = design_of(problem, models.terms)
        weighted = design * models.weight[:, None]
        gram = weighted @ design.mT
        inverse = solve(gram, np.broadcast_to(np.eye(n_terms + 1), gram.shape))
        coefficients = (inverse @ (weighted @ problem.y)[..., None])[..., 0]
        missed = coefficients**2 / np.maximum(np.einsum("mii->mi", inverse), 1e-300)
        dropped = np.argsort(missed[:, 1:], axis=1, kind="stable")[:, :count]
    source = np.repeat(np.arange(n_models), dropped.shape[1])
    kept = np.arange(n_terms) != dropped.reshape(-1, 1)
    fold, terms = models.fold[source], models.terms[source][kept].reshape(len(source), n_terms - 1, power)
    distinct = np.sort(np.unique(problem.structure_keys(fold, terms), return_index=True)[1])
    return converge(problem, fold[distinct], terms[distinct], models.weight[source[distinct]])
