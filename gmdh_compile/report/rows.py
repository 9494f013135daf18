"""The rows that a report draws, and what they may truthfully be called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gmdh_compile.arrays import Floats, Mask
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import Column
from gmdh_compile.network.model import Model
from gmdh_compile.tables.coding import code_block, code_target, kind_of, respell, target_kind
from gmdh_compile.tables.fingerprint import is_training_table
from gmdh_compile.tables.limits import MAX_MAGNITUDE
from gmdh_compile.tables.sampling import sample_rows
from gmdh_compile.tables.table import Table
from gmdh_compile.tables.wording import counted, quoted
from gmdh_compile.training.splits import held_out

MAX_ROWS, MAX_CELLS = 25_000, 2_500_000

RowKind = Literal["held-out", "training", "supplied"]
CAVEATS: dict[RowKind, str] = {
    "held-out": "",
    "training": " The model was fitted on them, so they flatter it.",
    "supplied": " This is not the very table that the model was fitted on, but it may share rows with it.",
}


@dataclass(frozen=True)
class Rows:
    kind: RowKind
    x: Floats  # [columns, rows]
    # Which rows have a target that the model could have predicted, and its values in those rows.
    labelled: Mask
    actual: Floats
    # What the reader is told about them.
    account: str


def choose_rows(model: Model, columns: Sequence[Column], table: Table, jobs: int) -> Rows:
    target, evaluation = model.network.target, model.training.evaluation
    kinds = {column.name: kind_of(column) for column in columns}
    if has_target := table.has(target.name):
        kinds[target.name] = target_kind(target)
    limit = min(MAX_ROWS, MAX_CELLS // (len(columns) + len(model.network.head.biases)))
    block, numbers, table_rows = sample_rows(table, kinds, limit, model.training.seed, jobs)
    if not table_rows:
        raise InputError("the table has no rows to report on")
    x = code_block(columns, respell(columns, block)[0])
    y = code_target(target, block.cells[target.name]) if has_target else np.full(len(numbers), np.nan)

    kind: RowKind = "training" if is_training_table(model, table, jobs) else "supplied"
    holdout = evaluation.holdout if evaluation and not evaluation.refitted else None
    if kind == "training" and holdout and (held := held_out(numbers, holdout)).any():
        kind, x, y = "held-out", x[:, held], y[held]
    labelled = np.abs(y) <= MAX_MAGNITUDE

    sampled = f", from a seeded sample of the table's {table_rows:,}" if len(numbers) < table_rows else ""
    account = f"The charts use {counted(int(labelled.sum()) or len(y), f'{kind} row')}{sampled}.{CAVEATS[kind]}"
    if not labelled.any():
        account += f" None has a usable value of {quoted(target.name)}, so no errors are drawn."
    elif not labelled.all():
        account += f" Skipped: {counted(int((~labelled).sum()), 'row')} whose target is missing or unknown."
    return Rows(kind, x, labelled, y[labelled], account)
