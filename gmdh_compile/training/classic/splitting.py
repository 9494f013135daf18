"""Which rows fit the coefficients, and which judge them."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Ints, Mask
from gmdh_compile.training.splits import draw


@dataclass(frozen=True)
class RandomRows:
    """The rows whose seeded draw lies between two numbers."""

    low: float
    high: float
    seed: int

    def controls(self, rows: Ints) -> Mask:
        drawn = draw(rows, self.seed, "control")
        return (self.low <= drawn) & (drawn < self.high)


@dataclass(frozen=True)
class RowsFrom:
    first: float

    def controls(self, rows: Ints) -> Mask:
        return rows >= self.first


Split = RandomRows | RowsFrom

NO_CONTROL, ALL_CONTROL = RowsFrom(np.inf), RowsFrom(0)


def k_folds(count: int, seed: int) -> tuple[Split, ...]:
    """Every split has its own coefficients throughout the network, so no layer has seen the rows that judge it.

    The last split is the one that is delivered, and it fits all rows.
    """
    return (*(RandomRows(fold / count, (fold + 1) / count, seed) for fold in range(count)), NO_CONTROL)
