"""Encoded rows, with the loss that a draft is to lower on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from gmdh_compile.arrays import Ints, Mask, Singles
from gmdh_compile.training.residual import kernels
from gmdh_compile.training.residual.draft import zeros

Loss = Literal["squared", "robust", "log"]

NO_LIMIT = np.float32(1e30)
# Huber's loss turns linear at this many median absolute errors, which is two standard deviations of normal noise.
HUBER_MEDIANS = 3.0
# It is at least this share of the spread, for a target that most rows fit exactly, such as one that is mostly 0.
HUBER_FLOOR = 0.02
# In comparing robust fits, no row counts for more than this many spreads of the target.
GROSS_ERROR = 3.0


@dataclass(frozen=True)
class Examples:
    """The rows are in random order, so that the first ones are a sample."""

    inputs: Singles  # [inputs, rows], the first being the constant 1
    wanted: Singles  # [scores, rows]: the standardised number, or the classes' probabilities
    weight: Singles  # about 1 on average
    loss: Loss
    # The last so many inputs are linear blends of others, which the head may read but no neuron.
    n_blends: int = 0

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, rows: Ints | Mask) -> Examples:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(
            self, inputs=self.inputs.take(rows, axis=1), wanted=self.wanted.take(rows, axis=1), weight=self.weight[rows]
        )

    @staticmethod
    def join(parts: Sequence[Examples]) -> Examples:
        inputs, wanted, weight = (
            np.hstack(each) for each in zip(*((p.inputs, p.wanted, p.weight) for p in parts), strict=True)
        )
        return replace(parts[0], inputs=inputs, wanted=wanted, weight=weight)

    @property
    def classify(self) -> bool:
        return self.loss == "log"

    @property
    def tamed(self) -> Singles:
        """The responses, for a least-squares fit that gross errors must not sway."""
        return self.wanted.clip(-GROSS_ERROR, GROSS_ERROR) if self.loss == "robust" else self.wanted

    @cached_property
    def rarest_share(self) -> float:
        """Of the rows, for the rarest class."""
        shares = self.wanted.mean(axis=1, dtype=float)
        return max(float(np.minimum(shares, 1 - shares).min()), 1 / len(self)) if self.classify else 1.0

    @cached_property
    def table(self) -> Singles:
        """Row after row, as Adam draws them."""
        return np.ascontiguousarray(np.vstack([self.wanted, self.weight, self.inputs]).T)

    def predictions(self, scores: Singles) -> Singles:
        """The scores through the link."""
        errors = scores.copy()
        kernels.errors_of(errors, zeros(*scores.shape), np.ones(scores.shape[1], np.float32), self.classify, NO_LIMIT)
        return -errors

    def limit(self, scores: Singles) -> np.float32:
        """The error beyond which a row pulls no harder."""
        if self.loss != "robust":
            return NO_LIMIT
        return np.float32(HUBER_MEDIANS * np.median(np.abs(self.wanted[:, : scores.shape[1]] - scores)) + HUBER_FLOOR)

    def slopes(self, scores: Singles, limit: np.float32 | None = None) -> tuple[Singles, Singles]:
        """Half the loss's downhill slope in each score, and half its curvature."""
        predicted = self.predictions(scores)
        errors = self.wanted - predicted
        if self.classify:
            return errors * self.weight, (predicted * (1 - predicted) + np.float32(1e-4)) * self.weight
        limit = limit or self.limit(scores)
        pull = self.weight * (limit / np.maximum(np.abs(errors), limit))
        return errors * pull, pull

    def losses(self, scores: Singles) -> Singles:
        """Each row's weighted loss: a squared error, a deviance, or for robust fits a capped absolute error."""
        if not self.classify:
            errors = np.abs(self.wanted - scores)[0]
            return np.asarray(self.weight * (np.minimum(errors, GROSS_ERROR) if self.loss == "robust" else errors**2))
        top = scores.max(axis=0, initial=0 if len(scores) == 1 else -np.inf)
        total = np.exp(scores - top).sum(axis=0) + (np.exp(-top) if len(scores) == 1 else 0)
        return np.asarray(2 * self.weight * (np.log(total) + top - (self.wanted * scores).sum(axis=0)))

    def descended_loss(self, scores: Singles, limit: np.float32) -> float:
        """The summed loss that `slopes` descends. For a robust fit it is Huber's."""
        if self.loss != "robust":
            return float(self.losses(scores).sum(dtype=float))
        errors = np.abs(self.wanted - scores, dtype=float)
        return float(np.sum(self.weight * errors.clip(max=limit) * (2 * errors - errors.clip(max=limit))))

    def mean_loss(self, scores: Singles) -> float:
        return float(self.losses(scores).mean(dtype=float))

    def mean_square(self, scores: Singles) -> float:
        return float(np.mean(self.weight * ((self.wanted - self.predictions(scores)) ** 2).sum(axis=0), dtype=float))
