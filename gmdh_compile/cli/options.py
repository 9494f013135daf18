"""The groups of options that commands share. None or False means that the user did not give one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gmdh_compile.compiler.options import DialectName, Precision
from gmdh_compile.errors import InputError


def _section(title: str) -> Any:
    def option(help: str, *names: str, **settings: Any) -> Any:
        return typer.Option(*names, help=help, rich_help_panel=title, **settings)

    return option


column = _section("Columns")
fitting = _section("Fitting")
residual = _section("With --method residual")
classic = _section("With --method classic")
pnn = _section("With --method pnn")
reading = _section("Reading the table (each is detected if not given)")
exporting = _section("Generated code")

Names = list[str] | None


@dataclass(frozen=True)
class ColumnOptions:
    target: Annotated[str, column("The column to predict.", "--target", "-t", metavar="COLUMN")]
    task: Annotated[
        Literal["regression", "classification"] | None, column("By default, chosen from the target's values.")
    ] = None
    ignore: Annotated[Names, column("Leave a column out. Repeatable.", metavar="COLUMN")] = None
    categorical: Annotated[Names, column("Treat a column as categories. Repeatable.", metavar="COLUMN")] = None
    use: Annotated[Names, column("Use a column that would be left out. Repeatable.", metavar="COLUMN")] = None
    weight: Annotated[str | None, column("The column that holds each row's weight.", metavar="COLUMN")] = None


@dataclass(frozen=True)
class FitOptions:
    method: Annotated[
        Literal["residual", "classic", "pnn"], fitting("Residual growth, classic GMDH, or one explicit polynomial.")
    ] = "residual"
    holdout: Annotated[float, fitting("The share of rows kept aside to measure the error.", metavar="SHARE")] = 0.2
    all_rows: Annotated[bool, fitting("After measuring, fit again on all rows.", "--all-rows", metavar="")] = False
    seed: Annotated[int, fitting("The same seed gives the same model.", metavar="N", min=0)] = 0
    control: Annotated[Path | None, classic("A table of your own control rows.", metavar="FILE")] = None
    scheduler: Annotated[str | None, fitting("Run on this Dask cluster.", metavar="ADDRESS")] = None


@dataclass(frozen=True)
class MethodOptions:
    """Each is a field, of the same name, of one of the trainers."""

    max_neurons: Annotated[int | None, residual("Trades accuracy against size. Default: 128.", metavar="N")] = None
    loss: Annotated[
        Literal["squared", "robust"] | None, residual("robust discounts gross errors. Default: squared.")
    ] = None
    neurons_per_layer: Annotated[int | None, classic("Default: 16.", metavar="N")] = None
    max_layers: Annotated[int | None, classic("Default: 20.", metavar="N")] = None
    functions: Annotated[
        Names,
        classic(
            "Any of linear, quadratic (the default), cubic, bilinear, product, ratio, logistic, asymptotic, "
            "gaussian, exponential and log, with commas between them.",
            metavar="FAMILIES",
        ),
    ] = None
    connections: Annotated[
        Literal["previous", "previous+inputs", "any"] | None, classic("What a layer may read. Default: previous.")
    ] = None
    control_fraction: Annotated[
        float | None, classic("The share of rows that selects neurons. Default: 0.2.", metavar="SHARE")
    ] = None
    control_rows: Annotated[
        Literal["random", "last"] | None, classic("last suits rows in time order. Default: random.")
    ] = None
    folds: Annotated[int | None, classic("Select neurons by cross-validation instead.", metavar="K")] = None
    max_power: Annotated[int | None, pnn("Default: by cross-validation.", metavar="N")] = None
    max_terms: Annotated[int | None, pnn("Default: by cross-validation.", metavar="N")] = None
    robust: Annotated[bool, pnn("Resist outliers, and list them.", "--robust", metavar="")] = False


@dataclass(frozen=True)
class ReadingOptions:
    sheet: Annotated[str | None, reading("The sheet of a workbook.", metavar="NAME")] = None
    header_row: Annotated[int | None, reading("The row of column names, from 1; 0 for none.", metavar="N")] = None
    delimiter: Annotated[str | None, reading("What separates cells, such as ';' or tab.", metavar="CHAR")] = None
    decimal: Annotated[str | None, reading("The decimal mark: '.' or ','.", metavar="CHAR")] = None
    encoding: Annotated[str | None, reading("Such as utf-8 or cp1252.", metavar="NAME")] = None


@dataclass(frozen=True)
class KeepOptions:
    keep: Annotated[
        Names,
        column("Copy a column to the output. Repeatable. Default: the identifiers left out.", metavar="COLUMN"),
    ] = None
    no_keep: Annotated[bool, column("Copy no column to the output.", "--no-keep", metavar="")] = False

    def columns(self) -> tuple[str, ...] | None:
        if self.keep and self.no_keep:
            raise InputError("give --keep or --no-keep, not both")
        return () if self.no_keep else tuple(self.keep) if self.keep else None


@dataclass(frozen=True)
class CodeOptions:
    name: Annotated[str | None, exporting("The files' stem and the C prefix. Default: model.", metavar="STEM")] = None
    precision: Annotated[Precision | None, exporting("C, and ONNX except fixed. Default: float64.")] = None
    self_test: Annotated[bool, exporting("C: add a function that checks the board.", "--self-test", metavar="")] = False
    single_input: Annotated[
        bool, exporting("ONNX: one matrix input for all columns.", "--single-input", metavar="")
    ] = False
    dialect: Annotated[DialectName | None, exporting("SQL: the database. Default: sqlite.")] = None
    table: Annotated[str | None, exporting("SQL: the table to score. Default: data.", metavar="NAME")] = None
    schema: Annotated[str | None, exporting("SQL: the table's schema.", metavar="NAME")] = None
    view: Annotated[str | None, exporting("SQL: create a view of this name.", metavar="NAME")] = None
