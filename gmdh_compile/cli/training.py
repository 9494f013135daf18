"""The fit and build commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from msgspec import structs

from gmdh_compile import fitting
from gmdh_compile.cli.console import progress_bar, say, show, show_json
from gmdh_compile.cli.exporting import export_options, generate_all, save
from gmdh_compile.cli.groups import flags, given
from gmdh_compile.cli.options import CodeOptions, ColumnOptions, FitOptions, KeepOptions, MethodOptions, ReadingOptions
from gmdh_compile.cli.outputs import check_outputs
from gmdh_compile.cli.reading import open_data, read_options
from gmdh_compile.cli.showing import facts, summary
from gmdh_compile.compiler.export import SUFFIXES
from gmdh_compile.compiler.options import TARGETS
from gmdh_compile.errors import InputError
from gmdh_compile.fitting import Fitted
from gmdh_compile.network.model_file import serialise
from gmdh_compile.tables.table import Table
from gmdh_compile.training.dataset import Method, Progress
from gmdh_compile.training.preparation import Roles

# Each is in the package of its method's name. Only the chosen one is imported.
TRAINERS = {"residual": "Residual", "classic": "Classic", "pnn": "PNN"}
REPORT = "report.html"


@dataclass(frozen=True)
class Job:
    data: Path
    reading: ReadingOptions
    columns: ColumnOptions
    options: FitOptions
    settings: MethodOptions
    jobs: int

    @property
    def inputs(self) -> list[Path | None]:
        return [self.data, self.options.control]


def fit(job: Job, output: Path, as_json: bool) -> None:
    method = _method(job)
    check_outputs([output], job.inputs)
    with progress_bar("Reading the table") as progress, _opened(job) as table:
        fitted = _fit(job, method, table, progress)
    _conclude(job, fitted, {output: serialise(fitted.model)}, as_json)


def build(job: Job, folder: Path, code: CodeOptions, kept: KeepOptions, as_json: bool) -> None:
    from gmdh_compile.report.page import render_report
    from gmdh_compile.verify.verification import verify

    method, options = _method(job), export_options(TARGETS, code, kept)
    suffixes = [".json", *(suffix for target in TARGETS for suffix in SUFFIXES[target])]
    check_outputs([folder / REPORT, *(folder / f"{options.name}{suffix}" for suffix in suffixes)], job.inputs)
    with progress_bar("Reading the table") as progress, _opened(job) as table, TemporaryDirectory() as scratch:
        if options.keep:
            options = replace(options, keep=tuple(map(table.find, options.keep)))
        fitted = _fit(job, method, table, progress)
        progress("Generating code", 0.0)
        contents = {f"{options.name}.json": serialise(fitted.model)} | generate_all(fitted.model, TARGETS, options)
        # The very bytes that will be delivered are verified, before anything of the user's is replaced.
        for name, content in contents.items():
            Path(scratch, name).write_bytes(content)
        progress("Verifying", 0.3)
        verification = verify(fitted.model, table, options=options, folder=Path(scratch))
        verification = structs.replace(verification, folder=str(folder))
        progress("Writing the report", 0.8)
        contents[REPORT] = render_report(fitted.model, table, verification, fitting.count_jobs(job.jobs))
    files = {folder / name: content for name, content in contents.items()}
    _conclude(job, fitted, files, as_json, verification=verification, passed=verification.passed)
    if not as_json:
        show(f"\n{verification}")
    if not verification.passed:
        raise typer.Exit(1)


def _method(job: Job) -> Method:
    name, settings = job.options.method, given(job.settings)
    if not 0 <= job.options.holdout <= 0.9:
        raise InputError(f"--holdout is a share of the rows, from 0 to 0.9, not {job.options.holdout:g}")
    if job.options.all_rows and not job.options.holdout:
        raise InputError("--all-rows has no effect with --holdout 0, which fits on all rows from the start")
    trainer = getattr(import_module(f"gmdh_compile.training.{name}"), TRAINERS[name])
    own = {field.name for field in fields(trainer)} | ({"control"} if name == "classic" else set())
    typed = [*settings, *(["control"] if job.options.control else [])]
    if foreign := [option for option in typed if option not in own]:
        raise InputError(f"{flags(foreign)} cannot be used with --method {name}; --help lists each method's options")
    if "control_fraction" in typed and ("control" in typed or settings.get("folds", 1) > 1):
        raise InputError("--control-fraction has no effect with --control or --folds; give only one of them")
    if "functions" in settings:
        settings["functions"] = tuple(",".join(settings["functions"]).replace(",", " ").split())
    try:
        method: Method = trainer(**settings)
    except InputError as error:
        # A trainer names its settings as Python does.
        subject, _, rest = str(error).partition(" ")
        raise InputError(f"{flags([subject])} {rest}" if subject in own else str(error)) from None
    return method


@contextmanager
def _opened(job: Job) -> Iterator[Table]:
    if job.options.scheduler is None:
        yield open_data(job.data, job.reading)
        return
    from gmdh_compile.tables.cluster import open_on_cluster

    with open_on_cluster(job.data, read_options(job.reading), job.options.scheduler) as table:
        yield table


def _fit(job: Job, method: Method, table: Table, progress: Progress) -> Fitted:
    options = job.options
    return fitting.fit(
        table,
        Roles(**given(job.columns)),
        method,
        control=open_data(options.control, job.reading) if options.control else None,
        holdout_fraction=options.holdout,
        all_rows=options.all_rows,
        importances=True,
        seed=options.seed,
        jobs=job.jobs,
        progress=progress,
    )


def _conclude(job: Job, fitted: Fitted, contents: dict[Path, bytes], as_json: bool, **more: Any) -> None:
    for note in fitted.notes:
        say(note)
    files = save(contents, job.inputs)
    if as_json:
        show_json(facts(fitted.model) | {"notes": fitted.notes, "files": files} | more)
    else:
        show("\n".join(summary(fitted.model)))
