"""The verify and report commands."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import typer

from gmdh_compile.cli.console import progress_bar, say, show, show_json
from gmdh_compile.cli.exporting import ONLY_FOR, chosen_targets, export_options, save
from gmdh_compile.cli.groups import flags, given
from gmdh_compile.cli.options import CodeOptions, KeepOptions, ReadingOptions
from gmdh_compile.cli.outputs import check_outputs
from gmdh_compile.cli.reading import open_data
from gmdh_compile.compiler.export import SUFFIXES
from gmdh_compile.compiler.options import NAME, TARGETS, ExportOptions
from gmdh_compile.compiler.rendering import read_options_marker
from gmdh_compile.errors import InputError
from gmdh_compile.fitting import count_jobs
from gmdh_compile.network.model_file import read_model
from gmdh_compile.verify import verification

DEFAULT_NAME = ExportOptions().name


def verify(
    model_file: Path,
    data: Path,
    reading: ReadingOptions,
    to: Sequence[str] | None,
    folder: Path | None,
    code: CodeOptions,
    database_url: str | None,
    as_json: bool,
) -> None:
    targets = chosen_targets(to or (["sql"] if database_url else None))
    if database_url and "sql" not in targets:
        raise InputError("--db applies only to --to sql")
    options, model = export_options(targets, code, KeepOptions()), read_model(model_file)
    folder, name = _find_code(model_file, folder, code.name)
    options = replace(options, name=name)
    if folder:
        _refuse_other_options(code, folder, name)
    with progress_bar("Verifying"):
        result = verification.verify(
            model, open_data(data, reading), targets=targets, options=options, folder=folder, database_url=database_url
        )
    if as_json:
        show_json({"passed": result.passed, "verification": result})
    else:
        show(str(result))
    if not result.passed:
        raise typer.Exit(1)


def report(
    model_file: Path,
    data: Path,
    reading: ReadingOptions,
    output: Path,
    folder: Path | None,
    name: str | None,
    jobs: int,
    as_json: bool,
) -> None:
    from gmdh_compile.report.page import render_report

    model = read_model(model_file)
    folder, name = _find_code(model_file, folder, name)
    inputs = [model_file, data, *(_code_files(folder, name) if folder else [])]
    check_outputs([output], inputs)
    with progress_bar("Writing the report"):
        table = open_data(data, reading)
        result = verification.verify(model, table, options=ExportOptions(name), folder=folder)
        page = render_report(model, table, result, count_jobs(jobs))
    files = save({output: page}, inputs)
    if as_json:
        show_json({"files": files, "passed": result.passed})
    if not result.passed:
        say("Verification failed: see the table at the end of the report.")
        raise typer.Exit(1)


def _find_code(model_file: Path, folder: Path | None, name: str | None) -> tuple[Path | None, str]:
    """The folder and stem of this model's generated files. With no folder, there are none."""
    place = folder or model_file.parent
    stems = [name] if name else [model_file.stem]
    # Files of the default name belong to the model of that name, if another one is there.
    if not name and (folder or not (place / f"{DEFAULT_NAME}.json").exists()):
        stems.append(DEFAULT_NAME)
    for stem in filter(NAME.fullmatch, stems):
        if _code_files(place, stem):
            return place, stem
    if folder:
        raise InputError(f"{str(folder)!r} has no generated files named {stems[-1]}.*; give their stem with --name")
    return None, name or DEFAULT_NAME


def _refuse_other_options(code: CodeOptions, folder: Path, stem: str) -> None:
    """Files are checked as they are. Another precision or dialect adds a fresh export; other options would be lost."""
    for option, value in given(code).items():
        if option in ONLY_FOR and option != "dialect":
            path = folder / f"{stem}{SUFFIXES[ONLY_FOR[option]][0]}"
            recorded = read_options_marker(path.read_bytes()) if path.is_file() else None
            if recorded and getattr(recorded, option) != value:
                raise InputError(f"{str(path)!r} was exported without this {flags([option])}; export it again first")


def _code_files(folder: Path, stem: str) -> list[Path]:
    paths = (folder / f"{stem}{suffix}" for target in TARGETS for suffix in SUFFIXES[target])
    return [path for path in paths if path.exists()]
