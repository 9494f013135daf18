"""Sentences and figures that the report and the command line share."""

from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Model, Training

LISTED_OUTLIERS = 50


def figure(value: float | None) -> str:
    """Four significant digits, without an exponent at everyday sizes."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:#.4g}".removesuffix(".") if value else "0"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def what_it_is(model: Model) -> str:
    network, target = model.network, model.network.target
    task = f"Classification into {len(target.labels)} classes" if isinstance(target, ClassTarget) else "Regression"
    layers = f" in {counted(max(network.depths()), 'layer')}" if network.neurons else ""
    return (
        f"{task} of {target.name!r} by the {model.training.method} method: {counted(len(network.neurons), 'neuron')}"
        f"{layers}, reading {len(network.columns):,} of {counted(len(model.training.offered), 'column')}."
    )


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
        return "No rows were treated as outliers."
    more = f" and {len(rows) - LISTED_OUTLIERS:,} more" if len(rows) > LISTED_OUTLIERS else ""
    listed = ", ".join(str(row + 1) for row in rows[:LISTED_OUTLIERS])
    return f"Rows treated as outliers, counting from 1 below the header: {listed}{more}."
