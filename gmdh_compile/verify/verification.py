"""Run each target's code on its real engine, over the user's rows and edge rows, and compare it with `predict`."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import TARGETS, ExportOptions, TargetName
from gmdh_compile.compiler.passes import simplified
from gmdh_compile.errors import InputError
from gmdh_compile.network.model import Model
from gmdh_compile.tables.coding import code_block, kind_of, respell
from gmdh_compile.tables.sampling import sample_rows
from gmdh_compile.tables.table import Block, Table
from gmdh_compile.verify.comparison import compare
from gmdh_compile.verify.edge_rows import with_edge_rows
from gmdh_compile.verify.plan import Subject, plan
from gmdh_compile.verify.results import Check, Verification
from gmdh_compile.verify.trial import Answers, EngineAbsentError, EngineFailedError, Trial

# A sample has this many rows, or fewer for a wide model.
SAMPLE_ROWS = 5_000
SAMPLE_CELLS = 250_000
ENGINE_NAMES = {"c": "C compiler", "python": "Python", "onnx": "ONNX Runtime"}


def verify(
    model: Model,
    table: Table,
    *,
    targets: Iterable[TargetName] | None = None,
    options: ExportOptions | None = None,
    folder: Path | None = None,
    database_url: str | None = None,
) -> Verification:
    """A target's files in `folder` are checked as they are, from a copy. Any other target is exported fresh."""
    subjects = list(plan(targets or TARGETS, options or ExportOptions(), folder, database_url))
    if database_url and not any(subject.database_url for subject in subjects):
        raise InputError("a database is for checking SQL, which is not among the chosen targets")
    model = simplified(model)
    columns = model.network.columns
    limit = min(SAMPLE_ROWS, SAMPLE_CELLS // len(columns))
    sample, row_numbers, table_rows = sample_rows(table, {c.name: kind_of(c) for c in columns}, limit, seed=0)
    if not sample.n_rows:
        raise InputError("the table has no rows to verify on")
    reference = _Reference(model, with_edge_rows(columns, respell(columns, sample)[0]), row_numbers)
    return Verification(
        checks=tuple(map(reference.check, subjects)),
        rows=sample.n_rows,
        table_rows=table_rows,
        edge_rows=reference.rows.n_rows - sample.n_rows,
        folder=str(folder) if any(subject.found for subject in subjects) else None,
    )


class _Reference:
    """What `predict` gives for the rows. The first of them are the user's, with these row numbers."""

    def __init__(self, model: Model, rows: Block, row_numbers: Ints) -> None:
        self.model, self.rows, self.row_numbers = model, rows, row_numbers
        self.program = lower(model.network)
        self.x = code_block(self.program.columns, rows)
        self.expected = run(self.program, self.x)

    def check(self, subject: Subject) -> Check:
        target, options = subject.target, subject.options
        result = partial(Check, target, options.precision, list(subject.found)[-1] if subject.found else None)
        engine = ENGINE_NAMES.get(target, options.dialect)
        if subject.fault:
            return result(engine, "failed", subject.fault)
        try:
            files = subject.found or generate(self.model, target, options)
        except InputError as refusal:
            return result(engine, "not checked", str(refusal))
        try:
            answers = self._answers(subject, files)
        except EngineAbsentError as error:
            return result(engine, "not checked", str(error))
        except EngineFailedError as error:
            return result(engine, "failed", str(error))
        comparison = compare(self.program, self.x, self.expected, answers, options.precision)
        wrong = np.flatnonzero(comparison.wrong)
        reason = ""
        if len(wrong):
            first = f"row {self.row_numbers[wrong[0]] + 1:,}" if wrong[0] < len(self.row_numbers) else "an edge row"
            reason = f"{len(wrong):,} of {self.rows.n_rows:,} rows disagree; {first} gives {comparison.example}"
            if options.precision == "float32":
                reason += "; if the code is intact, this model needs float64"
        return result(
            answers.engine,
            "failed" if reason else "passed",
            reason,
            comparison.difference,
            comparison.labels_differing,
            answers.size,
            answers.seconds / self.rows.n_rows,
        )

    def _answers(self, subject: Subject, files: dict[str, bytes]) -> Answers:
        engine = import_module(f"gmdh_compile.verify.engines.{subject.target}")
        with TemporaryDirectory(prefix="gmdh-compile-") as scratch:
            for name, content in files.items():
                Path(scratch, name).write_bytes(content)
            trial = Trial(self.model, subject.options, Path(scratch), self.rows, subject.database_url)
            answers: Answers = engine.run(trial)
        shapes = answers.values.shape, answers.unfamiliar.shape
        if shapes != (self.expected.values.shape, self.expected.unfamiliar.shape):
            raise EngineFailedError(f"its answers have the shape {shapes[0]}, not {self.expected.values.shape}")
        return answers
