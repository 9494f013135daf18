"""The commands, their arguments and their help. Each loads its work only when it is run."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gmdh_compile import __version__
from gmdh_compile.cli.console import show as show_text
from gmdh_compile.cli.groups import with_option_groups
from gmdh_compile.cli.options import CodeOptions, ColumnOptions, FitOptions, KeepOptions, MethodOptions, ReadingOptions
from gmdh_compile.compiler.options import TARGETS

# Typer takes a list of an enumeration, but not of a Literal.
if TYPE_CHECKING:
    Target = str
else:
    Target = StrEnum("Target", TARGETS)


def _not_zero(jobs: int) -> int:
    if not jobs:
        raise typer.BadParameter("give a number of threads, or -1 for one for each core")
    return jobs


Data = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="A CSV, TSV, Parquet or xlsx file, a folder of them, or - for standard input."),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="The model.json that fit or build wrote.")]
OutputFolder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
OutputFile = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Targets = Annotated[
    list[Target] | None,
    typer.Option("--to", metavar="TARGET", help="c, python, sql or onnx. Repeatable. Default: all."),
]
CodeFolder = Annotated[
    Path | None, typer.Option("--dir", metavar="DIR", help="Where the generated files are. Default: beside the model.")
]
Jobs = Annotated[
    int, typer.Option("--jobs", "-j", metavar="N", callback=_not_zero, help="Threads; -1 is one for each core.")
]
Json = Annotated[bool, typer.Option("--json", metavar="", help="Print the result as JSON, for scripts.")]


def _examples(*lines: str) -> str:
    return "Examples:\n" + "\n".join(f"  gmdh-compile {line}" for line in lines)


app = typer.Typer(
    add_completion=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog=_examples("build houses.csv --target price -o out", "predict out/model.json new.csv", "build --help"),
)


def command(*examples: str) -> Callable[[Callable[..., None]], object]:
    return lambda function: app.command(epilog=_examples(*examples))(with_option_groups(function))


def _print_version(wanted: bool) -> None:
    if wanted:
        show_text(f"gmdh-compile {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", metavar="", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train a small polynomial network on a table, and compile it to C, Python, SQL and ONNX."""


@command(
    "build houses.csv --target price -o out",
    "build churn.xlsx --target left --dialect postgres --view risk -o out",
    "build sensor.csv --target fault --max-neurons 32 --precision fixed -o out",
)
def build(
    data: Data,
    output: OutputFolder,
    columns: ColumnOptions,
    kept: KeepOptions,
    fitting: FitOptions,
    settings: MethodOptions,
    code: CodeOptions,
    reading: ReadingOptions,
    jobs: Jobs = -1,
    json: Json = False,
) -> None:
    """Fit a model, export it to all four targets, verify them and write a report."""
    from gmdh_compile.cli import training

    training.build(training.Job(data, reading, columns, fitting, settings, jobs), output, code, kept, json)


@command(
    "fit houses.csv --target price --ignore street -o model.json",
    "fit houses.csv --target price --method classic --connections any -o m.json",
    "fit assay.csv --target activity --method pnn --robust -o model.json",
)
def fit(
    data: Data,
    output: OutputFile,
    columns: ColumnOptions,
    fitting: FitOptions,
    settings: MethodOptions,
    reading: ReadingOptions,
    jobs: Jobs = -1,
    json: Json = False,
) -> None:
    """Fit a model, measure it on held-out rows and save it."""
    from gmdh_compile.cli import training

    training.fit(training.Job(data, reading, columns, fitting, settings, jobs), output, json)


@command("show model.json", "show model.json --digits 3 --latex", "show model.json --history")
def show(
    model: ModelFile,
    digits: Annotated[
        int | None, typer.Option(min=1, max=17, metavar="N", help="Round to N significant digits. Default: exact.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", metavar="", help="Write the equations in LaTeX.")] = False,
    history: Annotated[bool, typer.Option("--history", metavar="", help="Print each layer's errors instead.")] = False,
    json: Json = False,
) -> None:
    """Print a model's equations."""
    from gmdh_compile.cli import showing

    showing.show_model(model, digits, latex, history, json)


@command("predict model.json new.csv", "predict model.json new.parquet --keep customer -o scores.csv")
def predict(
    model: ModelFile,
    data: Data,
    kept: KeepOptions,
    reading: ReadingOptions,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    jobs: Jobs = -1,
    json: Json = False,
) -> None:
    """Score a table's rows and write them as CSV."""
    from gmdh_compile.cli import predicting

    predicting.predict(model, data, reading, output, kept, jobs, json)


@command(
    "export model.json --to c --precision float32 --name pump -o firmware",
    "export model.json --to sql --dialect postgres --table orders -o out",
)
def export(
    model: ModelFile, output: OutputFolder, code: CodeOptions, kept: KeepOptions, to: Targets = None, json: Json = False
) -> None:
    """Generate C, Python, SQL or ONNX that needs nothing of ours to run."""
    from gmdh_compile.cli import exporting

    exporting.export(model, to, output, code, kept, json)


@command("verify out/model.json houses.csv", "verify model.json houses.csv --db postgresql://localhost/shop")
def verify(
    model: ModelFile,
    data: Data,
    code: CodeOptions,
    reading: ReadingOptions,
    to: Targets = None,
    folder: CodeFolder = None,
    db: Annotated[str | None, typer.Option(metavar="URL", help="Run the SQL on this database of yours.")] = None,
    json: Json = False,
) -> None:
    """Run the generated code on real engines and compare it with predict.

    It checks the files beside the model, and generates afresh any that are not there.
    """
    from gmdh_compile.cli import checking

    checking.verify(model, data, reading, to, folder, code, db, json)


@command("report model.json houses.csv -o report.html")
def report(
    model: ModelFile,
    data: Data,
    output: OutputFile,
    reading: ReadingOptions,
    folder: CodeFolder = None,
    name: Annotated[str | None, typer.Option(metavar="STEM", help="The stem of the generated files.")] = None,
    jobs: Jobs = -1,
    json: Json = False,
) -> None:
    """Write one HTML page on a model's accuracy, workings and generated code."""
    from gmdh_compile.cli import checking

    checking.report(model, data, reading, output, folder, name, jobs, json)
