"""Counts of distinct values that stop growing at a limit, so that a column of unique values cannot fill memory."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from gmdh_compile.network.columns import PADDING
from gmdh_compile.tables.names import fold
from gmdh_compile.tables.table import Cells, Text


@dataclass(frozen=True)
class ValueCounts:
    """Past the limit, `counts` covers only the first blocks. `gaps` always covers them all."""

    counts: dict[Any, int]
    gaps: int
    limit: int

    @staticmethod
    def of(cells: Cells, limit: int) -> ValueCounts:
        counts: dict[Any, int] = {}
        if isinstance(cells, Text):
            for word, count in zip(cells.words, np.bincount(cells.positions).tolist(), strict=False):
                if count and word.strip(PADDING):
                    counts[word] = counts.get(word, 0) + count
            return ValueCounts(counts, len(cells.positions) - sum(counts.values()), limit)
        values, tallies = np.unique(cells[np.isfinite(cells)] + 0.0, return_counts=True)
        counts.update(zip(values[: limit + 1].tolist(), tallies.tolist(), strict=False))
        return ValueCounts(counts, len(cells) - int(tallies.sum()), limit)

    def __add__(self, other: ValueCounts) -> ValueCounts:
        if self.overflowed:
            return ValueCounts(self.counts, self.gaps + other.gaps, self.limit)
        counts = Counter(self.counts)
        counts.update(other.counts)
        return ValueCounts(counts, self.gaps + other.gaps, self.limit)

    @property
    def overflowed(self) -> bool:
        return len(self.counts) > self.limit

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def spellings(self) -> list[list[str]]:
        """Words grouped across letter case and padding, with each group's commonest spelling first."""
        groups: dict[str, list[str]] = {}
        for word in sorted(self.counts, key=lambda word: (-self.counts[word], word)):
            groups.setdefault(fold(word), []).append(word)
        return [groups[key] for key in sorted(groups)]
