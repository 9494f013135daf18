"""The final coefficients of the chosen structure, from all rows of the table.

Each block is reduced to the triangle of its QR decomposition, and triangles combine like sums. Unlike normal
equations, that keeps the digits of terms as alike as x³ and x⁴.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.network.polynomial import Monomial
from gmdh_compile.training.dataset import Batch, Dataset

# The chance that a table with normal noise alone has a row listed as an outlier.
FALSE_ALARM = 0.01
MAX_PASSES = 4


@dataclass(frozen=True)
class Structure:
    """Monomials of `factors`, the constant first. They are fitted to the target less `centre`."""

    factors: tuple[Feature, ...]
    terms: tuple[Monomial, ...]
    centre: float

    def table(self, batch: Batch) -> Floats:
        """Each term's values, and then the target's [terms + 1, rows]."""
        x = encode(self.factors, batch.x)
        return np.array([*(x[list(term)].prod(axis=0) for term in self.terms), batch.y - self.centre])


@dataclass(frozen=True)
class Regression:
    """Least squares over `rows` rows, having skipped those numbered in `outliers`."""

    triangle: Floats
    rows: int
    outliers: Ints

    @staticmethod
    def of(table: Floats, batch: Batch, kept: Mask) -> Regression:
        weighted = table[:, kept] * np.sqrt(batch.weight[kept])
        return Regression(_triangle(weighted.T), int(kept.sum()), batch.rows[~kept])

    def __add__(self, other: Regression) -> Regression:
        triangle = _triangle(np.concatenate([self.triangle, other.triangle]))
        return Regression(triangle, self.rows + other.rows, np.concatenate([self.outliers, other.outliers]))

    def _inverse(self) -> Floats:
        design = self.triangle[:-1, :-1]
        lengths = np.linalg.norm(design, axis=0) + 1e-300
        return np.asarray(np.linalg.pinv(design / lengths, rcond=1e-13) / lengths[:, None])

    def coefficients(self) -> Floats:
        return self._inverse() @ self.triangle[:-1, -1]

    def explains(self, table: Floats, least_noise: float) -> Mask:
        """The rows inside the prediction interval, which is wider where the fit itself is unsure."""
        freedom = max(self.rows - len(table) + 1, 1)
        mean_weight = self.triangle[0, 0] ** 2 / self.rows
        noise = max(abs(self.triangle[-1, -1]) / np.sqrt(freedom * mean_weight), least_noise)
        leverage = mean_weight * ((self._inverse().T @ table[:-1]) ** 2).sum(axis=0)
        limit = -stdtrit(freedom, FALSE_ALARM / 2 / (self.rows + len(self.outliers))) * noise * np.sqrt(1 + leverage)
        return np.asarray(np.abs(table[-1] - self.coefficients() @ table[:-1]) <= limit)


def _triangle(rows: Floats) -> Floats:
    """Square even if there are few rows."""
    return np.asarray(np.linalg.qr(np.concatenate([rows, np.zeros((rows.shape[1],) * 2)]), mode="r"))


def _all_rows(structure: Structure, batch: Batch) -> Regression:
    return Regression.of(structure.table(batch), batch, np.ones(len(batch), bool))


def _explained_rows(structure: Structure, judge: Regression, least_noise: float, batch: Batch) -> Regression:
    table = structure.table(batch)
    return Regression.of(table, batch, judge.explains(table, least_noise))


def least_squares(dataset: Dataset, structure: Structure) -> Regression:
    return dataset.batches.reduce(partial(_all_rows, structure))


def skipping_outliers(
    dataset: Dataset, structure: Structure, sample: Batch, kept: Mask, least_noise: float
) -> Regression:
    """Begin with the rows of the sample that the search kept, and let each fit judge all rows for the next."""
    regression = Regression.of(structure.table(sample), sample, kept)
    for _ in range(MAX_PASSES):
        judge = regression
        regression = dataset.batches.reduce(partial(_explained_rows, structure, judge, least_noise))
        if regression.rows == judge.rows and np.array_equal(regression.outliers, judge.outliers):
            break
    return regression
