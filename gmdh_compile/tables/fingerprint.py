"""Recognise the table that a model was trained on, whatever its file format.

A fingerprint is the number of rows and a checksum for the target and each offered column, so the table is still
recognised without the columns that the model does not read. Checksums are sums over rows: blocks do not matter.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gmdh_compile.arrays import Floats
from gmdh_compile.errors import InputError
from gmdh_compile.network.graph import Network
from gmdh_compile.network.model import Model
from gmdh_compile.tables.coding import code_target, kind_of, target_kind
from gmdh_compile.tables.names import fold
from gmdh_compile.tables.table import Block, Cells, Table, Text

Checksums = NDArray[np.uint64]
DIGITS = 8


def checksums(parts: Sequence[Floats], start: int) -> Checksums:
    """A checksum for each column of some arrays [columns, rows], whose first row is `start`. They are overwritten."""
    keys = np.arange(start + 1, start + 1 + parts[0].shape[1], dtype=np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        keys *= np.uint64(multiplier)
        keys ^= keys >> np.uint64(29)
    keys |= np.uint64(1)
    return np.concatenate([np.einsum("cr,r->c", _bits(values), keys) for values in parts])


def _bits(values: Floats) -> Checksums:
    # Adding zero and replacing NaN give equal values equal bits.
    values += 0.0
    np.copyto(values, np.nan, where=np.isnan(values))
    # Whole numbers differ only in their high bits, which a product would push out.
    bits = values.view(np.uint64)
    bits ^= bits >> np.uint64(32)
    return bits


def hashable(cells: Cells) -> Floats:
    """Numbers as they are, and text as a number for each word."""
    if isinstance(cells, Text):
        return np.array([zlib.crc32(fold(word).encode()) for word in cells.words], float)[cells.positions]
    return cells


def fingerprint(n_rows: int, names: Sequence[str], sums: Mapping[str, int]) -> str:
    """`names` are the target and then the offered columns. Those that were never read have no checksum."""
    return f"{n_rows}:" + "".join(f"{sums.get(name, 0) >> 32:0{DIGITS}x}" for name in names)


def is_training_table(model: Model, table: Table, jobs: int = 1) -> bool:
    """Whether the table has the training table's rows in their order, judged by the target and the model's columns."""
    network, training = model.network, model.training
    kinds = {network.target.name: target_kind(network.target)} | {c.name: kind_of(c) for c in network.columns}
    try:
        parts = list(table.read(kinds, jobs).gather(partial(_block_checksums, network)))
    except InputError:
        return False
    sums = dict(zip(kinds, np.sum([part for _, part in parts], axis=0).tolist(), strict=True))
    names = [network.target.name, *training.offered]
    rows, _, found = fingerprint(sum(n_rows for n_rows, _ in parts), names, sums).partition(":")
    stored_rows, _, stored = training.fingerprint.partition(":")
    places = (slice(k * DIGITS, (k + 1) * DIGITS) for k, name in enumerate(names) if name in kinds)
    return rows == stored_rows and all(found[place] == stored[place] for place in places)


def _block_checksums(network: Network, block: Block) -> tuple[int, Checksums]:
    y = code_target(network.target, block.cells[network.target.name])
    values = np.array([y, *(hashable(block.cells[column.name]) for column in network.columns)])
    return block.n_rows, checksums([values], block.start)
