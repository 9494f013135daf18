"""What every source of rows is turned into."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.tables.cells import Cells, Kind, Text
from gmdh_compile.tables.chunks import Block, Chunk
from gmdh_compile.tables.kinds import Tally, tally
from gmdh_compile.tables.names import alike, match_names

__all__ = ["Block", "Cells", "Kind", "Table", "Text"]


class Table(ABC):
    # Arrays have no names of their own: theirs are x1, x2 and so on.
    named: bool = True
    # What to try when the names are not the expected ones.
    advice: str = ""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def chunks(self, names: Sequence[str], jobs: int) -> Blocks[Chunk]:
        """These columns as they are stored. There is at least one chunk, and chunks do not depend on `jobs`."""

    def stored_kinds(self, names: Sequence[str]) -> dict[str, Kind]:
        """The kinds of those of the columns whose stored type settles it."""
        return {}

    def declared_categorical(self, names: Sequence[str]) -> set[str]:
        """Those of the columns whose stored type says that they are categories, even if they hold numbers."""
        return set()

    @property
    def notes(self) -> Sequence[str]:
        """What the user should know about how the rows were read so far."""
        return ()

    def has(self, name: str) -> bool:
        return bool(alike(name, self.names))

    def find(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        return self.spellings([name])[name]

    def spellings(self, names: Sequence[str]) -> dict[str, str]:
        return match_names(names, self.names, self.advice)

    def kinds(self, names: Sequence[str], jobs: int = 1, codes: Collection[str] = ()) -> dict[str, Kind]:
        """What each of these columns holds. Judging by the cells takes one pass.

        In the columns `codes`, which the user calls categories, a word among numbers is no mistake.
        """
        spellings = self.spellings(names)
        kinds = self.stored_kinds(list(spellings.values()))
        if unknown := [own for own in spellings.values() if own not in kinds]:
            tallies = self.chunks(unknown, jobs).reduce(partial(_tallies, unknown), _add_tallies)
            kinds |= {own: total.kind(own in codes) for own, total in zip(unknown, tallies, strict=True)}
        return {name: kinds[spellings[name]] for name in names}

    def is_ready(self, kinds: Mapping[str, Kind]) -> bool:
        """Whether these columns are numbers in memory, so that remembering them would only double them."""
        return False

    def expect_passes(self, kinds: Mapping[str, Kind], jobs: int) -> None:  # noqa: B027
        """These columns will be read many times. A table may prepare for that."""

    def read(self, kinds: Mapping[str, Kind], jobs: int) -> Blocks[Block]:
        """The named columns, each read as the given kind."""
        spellings = self.spellings(list(kinds))
        chunks = self.chunks([spellings[name] for name in kinds], jobs)
        return chunks.map(partial(Chunk.read, kinds=dict(kinds), spellings=spellings))


def _tallies(names: Sequence[str], chunk: Chunk) -> list[Tally]:
    return [tally(chunk.columns[name]) for name in names]


def _add_tallies(first: list[Tally], second: list[Tally]) -> list[Tally]:
    return [a + b for a, b in zip(first, second, strict=True)]
