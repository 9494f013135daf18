"""From a table and the user's wishes to a dataset: which columns to use, and as what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, Column, Label, NumberTarget, Target
from gmdh_compile.network.model import Holdout, LeftOut
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.tables.coding import code_block, kind_of, respell
from gmdh_compile.tables.fingerprint import fingerprint
from gmdh_compile.tables.limits import MAX_CLASSES, MAX_COLUMNS
from gmdh_compile.tables.names import alike
from gmdh_compile.tables.table import Block, Kind, Table
from gmdh_compile.tables.wording import counted, listed, quoted
from gmdh_compile.training.dataset import Batch, Dataset, itself
from gmdh_compile.training.repeats import find_repeats, keeping_together
from gmdh_compile.training.splits import held_out
from gmdh_compile.training.survey.copies import copy_notes
from gmdh_compile.training.survey.holding_out import choose_holdout
from gmdh_compile.training.survey.outcomes import Outcomes, Task, choose_target, unmeasured
from gmdh_compile.training.survey.selection import looks_like_key, select_columns
from gmdh_compile.training.survey.summary import Summary, Survey

IGNORED = "named by --ignore"
DATES = "dates or times; add a number such as the month, or say --use (use= in Python) for categories"
# Repeated rows are looked for up to this size. A network of ours cannot memorise a longer table.
REPEAT_ROWS, REPEAT_CELLS = 50_000, 5_000_000


@dataclass(frozen=True)
class Roles:
    """What the user said about the table's columns."""

    target: str
    task: Task | None = None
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
    # What the user should be told: how the file was read, the task chosen, what was left out, a copy of the target.
    notes: tuple[str, ...]


def prepare(
    table: Table, roles: Roles, holdout_fraction: float, seed: int, jobs: int, control: Table | None = None
) -> Prepared:
    prepared = _prepare(table, roles, holdout_fraction, seed, jobs, control)
    dataset, holdout = prepared.dataset, prepared.holdout
    if not holdout or not prepared.held_out or dataset.n_rows > min(REPEAT_ROWS, REPEAT_CELLS // len(dataset.columns)):
        return prepared
    rows = Batch.join([dataset.sample(REPEAT_ROWS), *prepared.held_out.gather(itself)])
    repeats = find_repeats(dataset.columns, rows)
    if not len(repeats.rows):
        return prepared
    holdout = keeping_together(holdout, repeats, rows, isinstance(dataset.target, ClassTarget))
    prepared = _prepare(table, roles, holdout, seed, jobs, control)
    note = f"{len(repeats.rows):,} rows repeat an earlier one, so each is held out only together with its original."
    return replace(prepared, notes=(*prepared.notes, note))


def _prepare(
    table: Table, roles: Roles, holding: float | Holdout, seed: int, jobs: int, control: Table | None
) -> Prepared:
    """`holding` is the share of the rows to hold out, or the very rows."""
    roles = _as_the_table_spells(roles, table)
    offered = tuple(name for name in table.names if name not in (roles.target, roles.weight))
    inputs = [name for name in offered if name not in roles.ignore]
    if len(inputs) > MAX_COLUMNS:
        raise InputError(f"the table has {len(inputs):,} input columns; the limit is {MAX_COLUMNS:,}")
    codes = {*roles.categorical, *table.declared_categorical(inputs)}
    kinds = table.kinds([*inputs, roles.target], jobs, codes)
    target_kind = kinds.pop(roles.target)
    trusted = {*roles.use, *roles.categorical}
    unread = {name: LeftOut(name, IGNORED) for name in roles.ignore}
    unread |= {name: LeftOut(name, DATES) for name, kind in kinds.items() if kind == "date" and name not in trusted}
    kinds = {name: kind for name, kind in kinds.items() if name not in unread}
    kinds |= {name: "text" for name, kind in kinds.items() if kind == "date"}

    table.expect_passes(kinds | {roles.target: target_kind}, jobs)
    outcomes, task_note = _outcomes(table, roles, target_kind, jobs)
    table.expect_passes(kinds | outcomes.kinds, jobs)
    holdout = holding if isinstance(holding, Holdout) else choose_holdout(table, outcomes, holding, seed, jobs)
    survey = _plan_survey(outcomes, holdout, kinds, codes, table.named)
    summary = table.read(kinds | outcomes.kinds, jobs).reduce(survey.summarise)
    if holdout and not summary.target.low < summary.target.high:
        return _prepare(table, roles, 0.0, seed, jobs, control)
    target = _measured(outcomes.target, summary)

    verdicts = select_columns(survey, summary, kinds, trusted, table.named) | unread
    columns = tuple(verdict for name in offered if not isinstance(verdict := verdicts[name], LeftOut))
    left_out = tuple(verdict for name in offered if isinstance(verdict := verdicts[name], LeftOut))
    if not columns:
        reasons = "".join(f"; {quoted(column.name)} is left out ({column.reason})" for column in left_out[:3])
        raise InputError(f"the table has no column to learn from{reasons or table.advice}")

    def batches(source: Table, among_held_out: bool, holdout: Holdout | None) -> Blocks[Batch]:
        wanted = {column.name: kind_of(column) for column in columns} | outcomes.kinds
        blocks = source.read(wanted, jobs).map(partial(_batch, columns, outcomes, holdout, among_held_out))
        return blocks if source.is_ready(wanted) else blocks.keep()

    counts = tuple(summary.class_counts.tolist())
    dataset = Dataset(columns, target, batches(table, False, holdout), summary.training_rows, counts, seed, jobs)
    if control is not None:
        dataset = replace(dataset, control=batches(control, False, None))
    sums = dict(zip([*survey.numbers, *survey.categories, target.name], summary.checksums.tolist(), strict=True))
    notes = [*task_note, *_dropped_rows(summary, roles), *_left_out_notes(left_out)]
    notes += copy_notes(dataset) if table.named else ()
    return Prepared(
        dataset,
        offered,
        left_out,
        fingerprint(summary.table_rows, [target.name, *offered], sums),
        holdout,
        batches(table, True, holdout) if holdout else None,
        (*table.notes, *notes),
    )


def _as_the_table_spells(roles: Roles, table: Table) -> Roles:
    def found(names: Iterable[str]) -> tuple[str, ...]:
        # `find` is only there to raise. Ignoring a name that several columns share ignores them all.
        return tuple(own for name in names for own in alike(name, table.names) or [table.find(name)])

    target, weight = table.find(roles.target), None if roles.weight is None else table.find(roles.weight)
    ignore, categorical, use = found(roles.ignore), found(roles.categorical), found(roles.use)
    if target == weight or target in ignore:
        raise InputError(f"the target {quoted(target)} cannot also be ignored or be the weight")
    if both := [name for name in ignore if name in categorical or name in use]:
        raise InputError(f"the column {quoted(both[0])} cannot be both ignored and used")
    task = roles.task or ("classification" if target in categorical else None)
    return Roles(target, task, roles.labels, weight, ignore, categorical, use)


def _outcomes(table: Table, roles: Roles, kind: Kind, jobs: int) -> tuple[Outcomes, list[str]]:
    if roles.labels is None:
        target, note = choose_target(table, roles.target, kind, roles.task, jobs)
        is_empty = isinstance(target, ClassTarget) and not target.labels
        return Outcomes(unmeasured(target.name) if is_empty else target, roles.weight), [note] if note else []
    if len(roles.labels) > MAX_CLASSES:
        raise InputError(f"the target has {len(roles.labels):,} classes; the limit is {MAX_CLASSES:,}")
    return Outcomes(ClassTarget(roles.target, roles.labels), roles.weight, coded=True), []


def _plan_survey(
    outcomes: Outcomes, holdout: Holdout | None, kinds: dict[str, Kind], codes: set[str], named: bool
) -> Survey:
    categories = {name: kind for name, kind in kinds.items() if kind == "text" or (kind == "number" and name in codes)}
    numbers = [name for name in kinds if name not in categories]
    keys = [k for k, name in enumerate(numbers) if named and looks_like_key(name)]
    return Survey(outcomes, holdout, numbers, list(categories), keys)


def _measured(target: Target, summary: Summary) -> Target:
    name, spread = quoted(target.name), summary.target
    if not summary.table_rows:
        raise InputError("the table has no rows")
    if summary.rows_without_target == summary.table_rows:
        raise InputError(f"the target {name} is empty in every row")
    if not summary.training_rows:
        raise InputError("every row that has a target has a weight of zero")
    if summary.training_rows == 1:
        raise InputError(f"the target {name} has only 1 sample, and nothing can be learned from one row")
    if isinstance(target, ClassTarget):
        if np.count_nonzero(summary.class_counts) < 2:
            label = quoted(str(target.labels[int(spread.low)]))
            raise InputError(f"the target {name} is constant: it has only one class, {label}")
        return target
    if spread.low == spread.high:
        raise InputError(f"the target {name} is constant: it is {spread.low:g} in every row")
    if not spread.variance > 1e-200:
        raise InputError(f"the target {name} varies by less than 1e-100: rescale it")
    return NumberTarget(target.name, spread.low, spread.high, spread.mean, spread.variance**0.5)


def _batch(
    columns: Sequence[Column], outcomes: Outcomes, holdout: Holdout | None, among_held_out: bool, block: Block
) -> Batch:
    y, weight, usable = outcomes.of(block)
    rows = block.row_numbers
    if holdout:
        usable = usable & (held_out(rows, holdout) == among_held_out)
    return Batch(rows, code_block(columns, respell(columns, block)[0]), y, weight).where(usable)


def _dropped_rows(summary: Summary, roles: Roles) -> Iterable[str]:
    if summary.rows_without_target:
        yield f"Dropped {counted(summary.rows_without_target, 'row')} with no value for {quoted(roles.target)}."
    if summary.rows_without_weight:
        yield f"Dropped {counted(summary.rows_without_weight, 'row')} with a weight of zero."


def _left_out_notes(left_out: Sequence[LeftOut]) -> Iterable[str]:
    for reason in dict.fromkeys(column.reason for column in left_out):
        names = [column.name for column in left_out if column.reason == reason]
        yield f"Left out {listed(names, 50)}: {reason}."
