"""Sentences and figures that the report and the command line share."""

import math

from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Evaluation, Model, Training
from gmdh_compile.tables.wording import counted, quoted

LISTED_OUTLIERS = 50
# An error this many times the baseline's is pointed out.
NOTABLE_LOSS = 1.05


def figure(value: float | None) -> str:
    """Four significant digits, without an exponent at everyday sizes."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:#.4g}".removesuffix(".") if value else "0"


def what_it_is(model: Model) -> str:
    network, target = model.network, model.network.target
    task = f"Regression of {quoted(target.name)}"
    if isinstance(target, ClassTarget):
        task = f"Classification of {quoted(target.name)} into {len(target.labels)} classes"
    size = "a weighted sum with no neurons"
    if network.neurons:
        size = f"{counted(len(network.neurons), 'neuron')} in {counted(max(network.depths()), 'layer')}"
    columns = f"{len(network.columns):,} of {counted(len(model.training.offered), 'column')}"
    return f"{task} by the {model.training.method} method: {size}, reading {columns}."


def fitted_rows(training: Training) -> str:
    evaluation = training.evaluation
    if evaluation is None:
        return f"The model was fitted on all {training.rows:,} rows. None were held out, so its error is not measured."
    share = f"{evaluation.holdout.fraction * 100:.4g}%"
    if evaluation.refitted:
        return (
            f"The model was fitted on all {training.rows:,} rows. "
            f"Its error was measured on a trial fit, with {share} of them held out."
        )
    return f"The model was fitted on {training.rows:,} rows. The other {share} were held out to measure it."


def outliers(training: Training) -> str:
    rows = training.outlier_rows
    if not rows:
        return "No rows were treated as outliers." if training.settings.get("robust") else ""
    more = f" and {len(rows) - LISTED_OUTLIERS:,} more" if len(rows) > LISTED_OUTLIERS else ""
    listed = ", ".join(str(row + 1) for row in rows[:LISTED_OUTLIERS])
    return f"Rows treated as outliers, counting data rows from 1: {listed}{more}."


def loses_to_baseline(evaluation: Evaluation | None) -> str:
    if evaluation and any(
        evaluation.metrics.get(name, 0) > NOTABLE_LOSS * evaluation.baseline.get(name, math.inf)
        for name in ("rmse", "log_loss")
    ):
        return "On the held-out rows, the linear baseline did better than this model."
    return ""


def history_table(training: Training) -> list[list[str]]:
    rows = [["Layer", "Candidates", "Neurons", "Training error", "Control error"]]
    for number, layer in enumerate(training.history, 1):
        counts = (f"{count:,}" for count in (number, layer.candidates, layer.neurons))
        rows.append([*counts, figure(layer.training_error), figure(layer.control_error)])
    return rows
