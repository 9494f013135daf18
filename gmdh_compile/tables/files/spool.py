"""Blocks saved to a temporary file, so that a large text file need not be parsed again on every pass."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from threading import Lock

from gmdh_compile.tables.blocks import Blocks, LocalBlocks
from gmdh_compile.tables.table import Block, Kind


class Spool:
    """The file has no name, so nobody else can read or change it, and it goes when the process does."""

    def __init__(self, kinds: Mapping[str, Kind], blocks: Iterable[Block]) -> None:
        self._kinds, self._lock = dict(kinds), Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        weakref.finalize(self, self._file.close)
        self._offsets = []
        for block in blocks:
            self._offsets.append(self._file.tell())
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)

    def holds(self, kinds: Mapping[str, Kind]) -> bool:
        return kinds.items() <= self._kinds.items()

    def read(self, kinds: Mapping[str, Kind], jobs: int) -> Blocks[Block]:
        return LocalBlocks(self._load, partial(_narrowed, list(kinds)), jobs, in_memory=False)

    def _load(self) -> Iterator[Block]:
        for offset in self._offsets:
            with self._lock:
                self._file.seek(offset)
                block = pickle.load(self._file)
            yield block


def _narrowed(names: list[str], block: Block) -> Block:
    return replace(block, cells={name: block.cells[name] for name in names})
