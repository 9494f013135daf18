"""The show command, and the account of a model that fit and build print."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gmdh_compile.cli.console import aligned, show, show_json
from gmdh_compile.compiler.targets.equations import equations
from gmdh_compile.errors import InputError
from gmdh_compile.measuring.metrics import METRIC_TITLES
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Model
from gmdh_compile.network.model_file import read_model
from gmdh_compile.report.wording import figure, fitted_rows, history_table, loses_to_baseline, outliers, what_it_is


def show_model(model_file: Path, digits: int | None, latex: bool, history: bool, as_json: bool) -> None:
    if history and (digits or latex):
        raise InputError("--digits and --latex apply to the equations, not to --history")
    model = read_model(model_file)
    if as_json:
        show_json(facts(model) | ({} if history else {"equations": equations(model, digits=digits, latex=latex)}))
    elif history:
        show(aligned(history_table(model.training)) if model.training.history else "This model has no layer history.")
    else:
        show(equations(model, digits=digits, latex=latex))


def facts(model: Model) -> dict[str, Any]:
    """For --json. Rows are counted from 1, as in the text."""
    network, training = model.network, model.training
    evaluation, target = training.evaluation, network.target
    held_out = evaluation and {
        "rows": evaluation.rows,
        "metrics": evaluation.metrics,
        "linear_baseline": evaluation.baseline,
        "refitted_on_all_rows": evaluation.refitted,
    }
    return {
        "target": target.name,
        "task": "classification" if isinstance(target, ClassTarget) else "regression",
        "classes": target.labels if isinstance(target, ClassTarget) else None,
        "method": training.method,
        "settings": training.settings,
        "neurons": len(network.neurons),
        "layers": max(network.depths(), default=0),
        "columns": [column.name for column in network.columns],
        "left_out": training.left_out,
        "fitted_rows": training.rows,
        "held_out": held_out,
        "importances": training.importances,
        "outlier_rows": [row + 1 for row in training.outlier_rows],
        "history": training.history,
    }


def summary(model: Model) -> Iterator[str]:
    training = model.training
    sentences = what_it_is(model), fitted_rows(training), outliers(training), loses_to_baseline(training.evaluation)
    yield from filter(None, sentences)
    if training.method == "pnn":
        yield "\nRounded to 4 digits (show gives it exactly, with every definition):"
        yield equations(model, digits=4).splitlines()[-1]
    if evaluation := training.evaluation:
        rows = (
            [METRIC_TITLES[name], figure(value), figure(evaluation.baseline.get(name))]
            for name, value in evaluation.metrics.items()
        )
        yield ""
        yield aligned([[f"On {evaluation.rows:,} held-out rows", "this model", "linear baseline"], *rows])
