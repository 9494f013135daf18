"""Score a table's rows: into arrays for the estimators, and into CSV for the command line."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.compiler.evaluate import Scores, run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.program import Program
from gmdh_compile.network.columns import ClassTarget, Column, NumberColumn, Target
from gmdh_compile.network.model import Model
from gmdh_compile.tables import arrow, writing
from gmdh_compile.tables.cells import as_strings
from gmdh_compile.tables.chunks import Chunk
from gmdh_compile.tables.coding import Respellings, code_block, kind_of, respell
from gmdh_compile.tables.names import fold
from gmdh_compile.tables.table import Block, Kind, Table
from gmdh_compile.tables.wording import counted, listed, quoted


def score_table(program: Program, table: Table, jobs: int = 1) -> Scores:
    parts = list(table.read(_kinds(program), jobs).gather(partial(_scores_and_changes, program)))
    for note in _respelling_notes({name: found for _, changes in parts for name, found in changes.items()}):
        warnings.warn(note, stacklevel=3)
    if len(parts) == 1:
        return parts[0][0]
    scores = [part[0] for part in parts]
    return Scores(np.concatenate([s.values for s in scores]), np.concatenate([s.unfamiliar for s in scores]))


def _kinds(program: Program) -> dict[str, Kind]:
    return {column.name: kind_of(column) for column in program.columns}


def _coded(program: Program, block: Block) -> tuple[Floats, Respellings]:
    block, changes = respell(program.columns, block)
    return code_block(program.columns, block), changes


def _scores_and_changes(program: Program, block: Block) -> tuple[Scores, Respellings]:
    x, changes = _coded(program, block)
    return run(program, x), changes


@dataclass(frozen=True)
class _Findings:
    """What the user is told after predicting."""

    rows: int
    unfamiliar_rows: int
    unfamiliar_by_column: Ints
    empty_columns: Mask
    respellings: Respellings
    formulas: frozenset[str]

    def __add__(self, other: _Findings) -> _Findings:
        return _Findings(
            self.rows + other.rows,
            self.unfamiliar_rows + other.unfamiliar_rows,
            self.unfamiliar_by_column + other.unfamiliar_by_column,
            self.empty_columns & other.empty_columns,
            other.respellings | self.respellings,
            self.formulas | other.formulas,
        )


def write_predictions(
    model: Model, table: Table, out: BinaryIO, keep: Sequence[str] | None = None, jobs: int = 1
) -> tuple[str, ...]:
    """Stream the predictions as CSV, and return notes. By default the identifiers that training left out are kept."""
    program = lower(model.network)
    if keep is None:
        keep = [column.name for column in model.training.left_out if column.identifier and table.has(column.name)]
    kept = list(dict.fromkeys(map(table.find, keep)))
    spellings = table.spellings([column.name for column in program.columns])
    header, notes = _header(program.target, kept)
    chunks = table.chunks(list(dict.fromkeys([*kept, *spellings.values()])), jobs)

    total = None
    for text, findings in chunks.gather(partial(_predict_chunk, program, spellings, kept)):
        # The header waits for the first rows, so that a table that cannot be read writes nothing.
        out.write(text if total else writing.csv_rows([arrow.from_words([name]) for name in header]) + text)
        total = total + findings if total else findings
    assert total is not None
    return (*table.notes, *notes, *_notes(program.columns, total))


def _header(target: Target, kept: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names of the output's columns, and notes on what had to change."""
    labels = list(map(str, target.labels)) if isinstance(target, ClassTarget) else []
    outputs = ["prediction", *(f"probability_{label}" for label in labels), "unfamiliar"]
    ours, notes = set(map(fold, outputs)), []
    names: list[str] = []
    for name in kept:
        free = name
        while fold(free) in ours or (free != name and free in (*kept, *names)):
            free = f"input_{free}"
        names.append(free)
        if free != name:
            notes.append(f"The kept column {quoted(name)} is written as {quoted(free)}, since its name is taken.")
    if guarded := [label for label in labels if writing.as_plain_text(label) != label]:
        notes.append(f"An apostrophe keeps spreadsheets from running the label {listed(guarded)} as a formula.")
    return [*names, *outputs], notes


def _predict_chunk(
    program: Program, spellings: Mapping[str, str], kept: Sequence[str], chunk: Chunk
) -> tuple[bytes, _Findings]:
    x, changes = _coded(program, chunk.read(_kinds(program), spellings))
    scores = run(program, x)
    keys = {name: as_strings(chunk.columns[name]) for name in kept}
    outputs = [arrow.from_numpy(values) for values in (*scores.values.T, scores.unfamiliar)]
    if isinstance(program.target, ClassTarget):
        labels = arrow.from_words([writing.as_plain_text(str(label)) for label in program.target.labels])
        outputs.insert(0, labels.take(arrow.from_numpy(scores.classes)))
    by_column = np.array(list(map(_count_unfamiliar, program.columns, x[:, scores.unfamiliar > 0])))
    empty = np.array(list(map(_is_empty, program.columns, x)))
    formulas = frozenset(name for name, text in keys.items() if writing.has_formula(text))
    findings = _Findings(chunk.n_rows, int(np.count_nonzero(scores.unfamiliar)), by_column, empty, changes, formulas)
    return writing.csv_rows([*keys.values(), *outputs]), findings


def _count_unfamiliar(column: Column, values: Floats) -> int:
    if isinstance(column, NumberColumn):
        return int(np.count_nonzero((values < column.low) | (values > column.high)))
    return int(np.count_nonzero(values == column.unseen_code))


def _is_empty(column: Column, values: Floats) -> bool:
    return bool(np.all(np.isnan(values) if isinstance(column, NumberColumn) else values == column.missing_code))


def _notes(columns: Sequence[Column], total: _Findings) -> list[str]:
    notes = _respelling_notes(total.respellings)
    if not total.rows:
        notes.append("The table has no rows.")
    if total.rows > 1 and (empty := [columns[k].name for k in np.flatnonzero(total.empty_columns).tolist()]):
        notes.append(f"No row has a value for {listed(empty)}, which the model reads.")
    if total.unfamiliar_rows:
        counts = total.unfamiliar_by_column
        worst = [k for k in np.argsort(-counts, kind="stable").tolist() if counts[k]]
        where = ", ".join(f"{quoted(columns[k].name)} ({counts[k]:,})" for k in worst[:8])
        more = f" and {counted(len(worst) - 8, 'more column')}" if len(worst) > 8 else ""
        notes.append(
            f"{total.unfamiliar_rows:,} of {counted(total.rows, 'row')} had unfamiliar values, "
            f"outside the training range or of an unseen category, in {where}{more}."
        )
    if total.formulas:
        notes.append(
            f"Cells of {listed(sorted(total.formulas))} look like spreadsheet formulas. They are kept as they "
            "went in, so import the output as text rather than opening it."
        )
    return notes


def _respelling_notes(respellings: Respellings) -> list[str]:
    examples = {name: next(iter(changes.items())) for name, changes in respellings.items()}
    return [
        f"In {quoted(name)}, new spellings were matched to known categories, such as {quoted(new)} to {quoted(known)}. "
        "Exported code matches only the spellings seen in training."
        for name, (new, known) in examples.items()
    ]
