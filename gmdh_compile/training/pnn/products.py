"""Score every move a·wi + b·wj·wl over all inputs wl at once, from inner products."""

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.pnn.models import Models
from gmdh_compile.training.pnn.problem import Problem

# The products that each step keeps for each model.
BREADTH = 8
# Scores only make a shortlist, so float32 serves. A smaller share of a product's squares is then rounding.
NOVEL = 1e-5


class Products:
    """Moves from a batch of models, each under its own row weights. Values are [models, some, rows], in float32."""

    def __init__(self, problem: Problem, models: Models) -> None:
        self._problem = problem
        weight = models.weight / models.weight.sum(axis=1, keepdims=True)
        residual = np.where(weight > 0, models.residual, 0)
        residual /= np.abs(residual).max(axis=1, keepdims=True) + 1e-300
        self._weight, self._residual, self._errors = (
            (weight * residual**power)[:, None].astype(np.float32) for power in range(3)
        )

    def direction(self, values: Floats) -> Floats:
        """Values made ready to serve as wi: centred, of length 1, and weighted."""
        centred = values - values @ self._weight.mT
        # The constant model has no direction of its own, only rounding.
        length = np.sqrt(centred**2 @ self._weight.mT + 1e-10 * (values**2 @ self._weight.mT) + 1e-30)
        return np.asarray(centred * self._weight / length, np.float32)

    def best(self, wi: Floats, left: Ints, exploring: bool = False) -> Ints:
        """Each model's best products [models, products, power] of an input and a monomial wj of `left`."""
        problem, wj = self._problem, self._problem.values(left, rough=True)
        with_residual, mean, with_wi = _inner([self._residual, self._weight, wi], wj, problem.rough_x)
        squares, *with_errors = _inner([self._weight, self._errors][: 1 + exploring], wj**2, problem.rough_squares)
        # The residual is orthogonal to wi, so the 2×2 system takes with_residual² / novel off the mean square.
        novel = squares - mean**2 - with_wi**2
        allowed = (novel > NOVEL * squares) & self._allowed(left)
        scores = [with_residual**2 / np.where(allowed, novel, np.inf)]
        # Where inputs have both signs, a product is uncorrelated with its parts, but it is large where they are.
        scores += [errors / np.where(allowed, squares, np.inf) for errors in with_errors]
        ranked = np.stack([_largest(score, 2 * BREADTH) for score in scores], axis=2).reshape(len(left), -1)
        which, factor = np.divmod(ranked, len(problem.x) - 1)
        models = np.arange(len(left))[:, None]
        products = left[models, which]
        products[..., -1] = factor + 1
        chosen = np.argsort(_repeats(problem.keys(products)), axis=1, kind="stable")[:, :BREADTH]
        return np.asarray(-np.sort(-products[models, chosen], axis=2))

    def _allowed(self, left: Ints) -> Mask:
        """A move may neither pass the power nor square an indicator."""
        allowed = np.ones((*left.shape[:2], len(self._problem.x)), bool)
        np.put_along_axis(allowed, left, ~self._problem.indicators[left], axis=2)
        return np.asarray(allowed[..., 1:] & (left[..., -1:] == 0)).reshape(len(left), -1)


def _inner(vectors: list[Floats], left: Floats, factors: Floats) -> Floats:
    """Each vector with every product of `left` and a factor other than the constant [vectors, models, products]."""
    rows = np.empty((len(vectors), *left.shape), np.float32)
    for vector, out in zip(vectors, rows, strict=True):
        np.multiply(vector, left, out=out)
    return np.asarray(rows.reshape(-1, left.shape[2]) @ factors[1:].T).reshape(len(vectors), len(left), -1)


def _largest(scores: Floats, count: int) -> Ints:
    top = np.argpartition(-scores, min(count, scores.shape[1] - 1), axis=1)[:, :count]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1), axis=1)


def _repeats(keys: Ints) -> Mask:
    """Whether each key has come before in its row."""
    return np.asarray((keys[:, :, None] == keys[:, None]).argmax(axis=2) < np.arange(keys.shape[1]))
