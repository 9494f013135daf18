"""A seeded sample of a table's rows, in one pass and bounded memory."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.tables.table import Block, Cells, Kind, Table, Text
from gmdh_compile.training.splits import draw


class Sample(NamedTuple):
    block: Block
    rows: Ints  # numbers in the table, ascending
    table_rows: int


def sample_rows(table: Table, kinds: Mapping[str, Kind], limit: int, seed: int, jobs: int = 1) -> Sample:
    """Every row if there are at most `limit`, or else that many."""
    thin = partial(_thinned, limit, seed)
    parts: list[Sample] = []
    for part in table.read(kinds, jobs).gather(partial(_from_block, limit, seed)):
        parts.append(part)
        if sum(len(part.rows) for part in parts) > 3 * limit:
            parts = [thin(_joined(parts))]
    return thin(_joined(parts))


def _from_block(limit: int, seed: int, block: Block) -> Sample:
    return _thinned(limit, seed, Sample(block, block.row_numbers, block.n_rows))


def _thinned(limit: int, seed: int, sample: Sample) -> Sample:
    """The rows with the smallest draws, which are the same ones in whatever order parts are joined and thinned."""
    if len(sample.rows) <= limit:
        return sample
    chosen = np.sort(np.argpartition(draw(sample.rows, seed, "inspection"), limit)[:limit])
    cells = {name: _without_unused_words(cells[chosen]) for name, cells in sample.block.cells.items()}
    return Sample(Block(0, limit, cells), sample.rows[chosen], sample.table_rows)


def _without_unused_words(cells: Cells) -> Cells:
    if not isinstance(cells, Text):
        return cells
    used, positions = np.unique(cells.positions, return_inverse=True)
    return Text(positions, [cells.words[k] for k in used.tolist()])


def _joined(parts: Sequence[Sample]) -> Sample:
    rows = np.concatenate([part.rows for part in parts])
    cells = {name: _joined_cells([part.block.cells[name] for part in parts]) for name in parts[0].block.cells}
    return Sample(Block(0, len(rows), cells), rows, sum(part.table_rows for part in parts))


def _joined_cells(parts: Sequence[Cells]) -> Cells:
    texts = [part for part in parts if isinstance(part, Text)]
    if not texts:
        return np.concatenate([part for part in parts if not isinstance(part, Text)])
    words: dict[str, int] = {}
    positions = [np.array([words.setdefault(w, len(words)) for w in t.words], np.int64)[t.positions] for t in texts]
    return Text(np.concatenate(positions), list(words))
