"""From a table and the user's wishes to a dataset: which columns to use, and as what."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import (
    PADDING,
    ClassTarget,
    Column,
    Label,
    NumberColumn,
    NumberTarget,
    NumericCategories,
    Target,
    TextCategories,
)
from gmdh_compile.network.model import Holdout, LeftOut
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.tables.coding import code_block, code_cells
from gmdh_compile.tables.table import Block, Table, Text
from gmdh_compile.training.dataset import Batch, Dataset


@dataclass(frozen=True)
class Roles:
    """What the user said about the table's columns."""

    target: str
    task: Literal["regression", "classification"] | None = None
    # Given by a caller that has already coded the target column as positions in these labels.
    labels: tuple[Label, ...] | None = None
    weight: str | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    # Columns to use even though they look like identifiers or dates.
    use: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    offered: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    fingerprint: str
    # The rows kept out of the dataset, and out of its ranges and categories.
    holdout: Holdout | None
    held_out: Blocks[Batch] | None
    # What the user should be told: the task chosen, rows dropped, a copy of the target.
    notes: tuple[str, ...]


def prepare(
    table: Table, roles: Roles, holdout_fraction: float, seed: int, jobs: int, control: Table | None = None
) -> Prepared:
    offered = tuple(name for name in table.names if name not in (roles.target, roles.weight))
    kinds = table.kinds([name for name in table.names if name not in roles.ignore])
    blocks = table.read(kinds, jobs)
    everything = list(blocks.gather(lambda block: block))

    def column(name: str, categorical: bool) -> Column:
        parts = [block.cells[name] for block in everything]
        if kinds[name] == "text":
            words = Counter(word for part in parts if isinstance(part, Text) for word in part.tolist())
            return TextCategories(name, tuple((word,) for word in sorted(words) if word.strip(PADDING)))
        values = np.concatenate([part for part in parts if not isinstance(part, Text)])
        values = values[np.isfinite(values)]
        if categorical:
            return NumericCategories(name, tuple(np.unique(values).tolist()))
        return NumberColumn(name, float(values.min()), float(values.max()), kinds[name] == "boolean")

    columns = tuple(column(name, name in roles.categorical) for name in offered if name in kinds)
    answer = column(roles.target, roles.task == "classification")

    def batch(block: Block) -> Batch:
        weight = block.cells[roles.weight] if roles.weight else np.ones(block.n_rows)
        assert not isinstance(weight, Text)
        y = code_cells(answer, block.cells[roles.target])
        return Batch(block.row_numbers, code_block(columns, block), y, weight).where(weight > 0)

    batches = blocks.map(batch).keep()
    y = np.concatenate(list(batches.gather(lambda batch: batch.y)))
    if y.min() == y.max():
        raise InputError(f"the target {roles.target!r} is constant")
    target: Target
    if isinstance(answer, NumberColumn):
        target, counts = NumberTarget(answer.name, answer.low, answer.high, float(y.mean()), float(y.std())), []
    else:
        target = ClassTarget(answer.name, roles.labels or answer.level_names)
        counts = np.bincount(y.astype(int)).tolist()
    dataset = Dataset(columns, target, batches, len(y), tuple(counts), seed, jobs)
    return Prepared(dataset, offered, (), "", None, None, ())
