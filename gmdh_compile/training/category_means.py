"""Responses' means in each category, trusted as far as the categories really differ."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats, Ints

# A mean is shrunk as if this many average rows had been added to its category: at least, and at most.
PRIOR_ROWS = (0.5, 1000.0)


class Means(NamedTuple):
    # Each code's deviation from the overall mean [responses, codes]: the best linear estimate, or 0 if unseen.
    deviations: Floats
    # For each response, how many times more the categories differ than noise would make them.
    f_ratios: Floats


@dataclass(frozen=True)
class CategorySums:
    """Weighted sums over rows, by fold. They add up across blocks."""

    rows: Ints  # [folds]
    weights: Floats  # [folds, codes]
    totals: Floats  # [responses, folds, codes]
    squares: Floats  # [responses, folds]

    @staticmethod
    def of(codes: Floats, n_codes: int, responses: Floats, weight: Floats, folds: Ints, n_folds: int) -> CategorySums:
        cells = folds * n_codes + codes.astype(np.int64)
        sums = [np.bincount(cells, weight * values, n_folds * n_codes) for values in (1, *responses)]
        by_cell = np.array(sums, float).reshape(-1, n_folds, n_codes)
        squares = np.array([np.bincount(folds, weight * response**2, n_folds) for response in responses], float)
        return CategorySums(np.bincount(folds, minlength=n_folds), by_cell[0], by_cell[1:], squares)

    def __add__(self, other: CategorySums) -> CategorySums:
        return CategorySums(*(own + vars(other)[name] for name, own in vars(self).items()))

    def shrunk_means(self, without_fold: int | None = None) -> Means:
        folds = np.arange(len(self.rows)) != without_fold
        if not (rows := self.rows[folds].sum()):
            return Means(np.zeros_like(self.totals[:, 0]), np.zeros(len(self.totals)))
        unit = self.weights[folds].sum() / rows
        counts, totals = self.weights[folds].sum(axis=0) / unit, self.totals[:, folds].sum(axis=1) / unit
        means, seen = totals.sum(axis=1) / rows, counts > 0
        deviations, levels = totals - np.outer(means, counts), np.count_nonzero(seen)
        # One-way analysis of variance tells the noise within a category from the spread between categories.
        explained = np.sum(deviations[:, seen] ** 2 / counts[seen], axis=1)
        within = (self.squares[:, folds].sum(axis=1) / unit - rows * means**2 - explained) / max(rows - levels, 1)
        between = (explained - (levels - 1) * within) / max(rows - counts @ counts / rows, 1)
        prior = np.clip(within / between.clip(1e-100), *PRIOR_ROWS)
        return Means(deviations / (counts + prior[:, None]), explained / max(levels - 1, 1) / within.clip(1e-100))
