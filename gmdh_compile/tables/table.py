"""What every source of rows is turned into."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.tables.blocks import Blocks

Kind = Literal["number", "boolean", "text", "date"]


@dataclass(frozen=True)
class Text:
    """Text cells, each the position of its word. An absent cell is the empty word."""

    positions: Ints
    words: Sequence[str]

    def __getitem__(self, rows: slice | Ints | Mask) -> Text:
        return Text(self.positions[rows], self.words)

    def tolist(self) -> list[str]:
        return [self.words[position] for position in self.positions.tolist()]


# Numbers and booleans are floats, NaN when missing. Text and dates are Text.
Cells = Floats | Text


@dataclass(frozen=True)
class Block:
    """Consecutive rows. `start` is the first one's number in the whole table, counted from 0."""

    start: int
    n_rows: int
    cells: Mapping[str, Cells]

    @property
    def row_numbers(self) -> Ints:
        return np.arange(self.start, self.start + self.n_rows)


class Table(ABC):
    # Arrays have no names of their own: theirs are x1, x2 and so on.
    named: bool = True

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        """What each of these columns holds, judged by its cells."""

    @abstractmethod
    def read(self, kinds: Mapping[str, Kind], jobs: int) -> Blocks[Block]:
        """The named columns, each read as the given kind. Blocks do not depend on `jobs`."""
