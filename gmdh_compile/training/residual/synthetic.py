"""Make rows that look like new ones from the same source, for a small network to learn a committee's answers on."""

from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Ints, Mask, Singles

# Rows start from the first SOURCE_ROWS, and find their NEIGHBOURS among the first REFERENCE_ROWS.
SOURCE_ROWS, REFERENCE_ROWS, NEIGHBOURS = 10_000, 1024, 8
# The most likely that a column is swapped, and the spread of a slide as a share of the way to the neighbour.
SWAP, SLIDE = 0.5, 0.3


class Origins(NamedTuple):
    """For each input, the raw column that it encodes, or -1, and whether it takes values between those seen."""

    columns: Ints
    continuous: Mask

    def narrowed(self, kept: Ints, n_blends: int) -> "Origins":
        return Origins(
            np.r_[self.columns[kept], np.full(n_blends, -1)], np.r_[self.continuous[kept], np.ones(n_blends, bool)]
        )


def rows_nearby(inputs: Singles, origins: Origins, count: int, rng: np.random.Generator) -> tuple[Singles, Ints]:
    """New inputs, and the row that each started from.

    A row takes some whole columns from a near neighbour, and half of the rows also slide their numbers along the
    line to it.
    """
    columns, continuous = origins
    sources = np.arange(min(inputs.shape[1], count, SOURCE_ROWS))
    reference = inputs[:, :REFERENCE_ROWS]
    distances = np.sum(reference**2, axis=0) - 2 * np.dot(inputs[:, sources].T, reference)
    k = min(NEIGHBOURS, reference.shape[1])
    nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
    picks = np.arange(count) % len(sources)
    own, other = inputs.take(sources[picks], axis=1), inputs.take(nearest[picks, rng.integers(k, size=count)], axis=1)
    chances = SWAP * rng.random(count, np.float32)
    swapped = (rng.random((columns.max() + 2, count), np.float32) < chances)[columns]
    slide = (rng.normal(0, SLIDE, count) * (rng.random(count) < 0.5)).astype(np.float32)
    made = np.where(swapped, other, own + (other - own) * slide * continuous[:, None])
    return made.clip(inputs.min(axis=1, keepdims=True), inputs.max(axis=1, keepdims=True)), sources[picks]
