"""Seeded choices of rows. They depend on the row number alone, so blocks and workers cannot change them."""

import zlib

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.model import Holdout

STRATUM = 5


def _hash(numbers: Ints, key: int) -> Floats:
    """SplitMix64, as floats in [0, 1)."""
    z = (numbers.astype(np.uint64) + np.uint64(key << 32)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)


def draw(rows: Ints, seed: int, purpose: str) -> Floats:
    """A uniform number in [0, 1) for each row, independent between purposes.

    Each run of five rows has one number in each fifth, so small and sorted tables split evenly.
    """
    key = zlib.crc32(f"{seed} {purpose}".encode())
    turn = (_hash(rows // STRATUM, key ^ 1) * STRATUM).astype(np.int64)
    return np.asarray(((rows + turn) % STRATUM + _hash(rows, key)) / STRATUM)


def held_out(rows: Ints, holdout: Holdout) -> Mask:
    drawn = draw(rows, holdout.seed, "holdout") < holdout.fraction
    return (drawn | np.isin(rows, holdout.added)) & ~np.isin(rows, holdout.spared)
