"""Gather every part of the report, and render the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdh_compile import __version__
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.passes import simplify
from gmdh_compile.compiler.rendering import render
from gmdh_compile.compiler.targets.equations import equations
from gmdh_compile.measuring.importances import column_importances
from gmdh_compile.measuring.metrics import LOWER_IS_BETTER, METRIC_TITLES, measure
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Evaluation, Model
from gmdh_compile.report import accuracy, wording
from gmdh_compile.report.charts import COLOURS, Bars, Plot
from gmdh_compile.report.drawing import draw_network
from gmdh_compile.report.effects import effect_charts, importance_chart
from gmdh_compile.report.rows import choose_rows
from gmdh_compile.tables.table import Table
from gmdh_compile.tables.wording import counted
from gmdh_compile.verify.results import HEADINGS, Verification
from gmdh_compile.verify.verification import verify


@dataclass(frozen=True)
class _Metric:
    title: str
    held_out: float | None
    baseline: float | None
    # On the report's own rows, when they are not the held-out ones.
    here: float | None
    better: str


def render_report(model: Model, table: Table, verification: Verification | None = None, jobs: int = 1) -> bytes:
    """Without a verification, fresh exports of all four targets are verified."""
    verification = verification or verify(model, table)
    program, training = lower(model.network), model.training
    network, target = simplify(model.network), model.network.target
    rows = choose_rows(model, program.columns, table, jobs)
    values = run(program, rows.x).values
    predicted = values[rows.labelled]
    measured = rows.kind != "held-out" and len(rows.actual)
    here = measure(rows.actual, predicted, np.ones(len(rows.actual))) if measured else {}
    charts: Sequence[Plot | Bars] = []
    shown, confusion, classes_not_drawn = [0], None, 0
    if isinstance(target, ClassTarget):
        shown = [1] if len(target.labels) == 2 else accuracy.commonest_classes(values.mean(axis=0))
        classes_not_drawn = max(0, len(target.labels) - COLOURS)
        if len(rows.actual):
            charts = accuracy.class_charts(target, shown, rows.actual, predicted)
            confusion = accuracy.confusion(target, rows.actual, predicted)
    elif len(rows.actual):
        charts = accuracy.number_charts(rows.actual, predicted[:, 0])
    importances = training.importances or column_importances(network, rows.x, training.seed)
    return render(
        "report/page.html.j2",
        target=target.name,
        description=wording.what_it_is(model),
        fitted_rows=wording.fitted_rows(training),
        outliers=wording.outliers(training),
        rows=rows,
        evaluation=training.evaluation,
        metrics=_metrics(training.evaluation, here),
        measured_here=bool(here),
        loses_to_baseline=wording.loses_to_baseline(training.evaluation),
        accuracy=charts,
        confusion=confusion,
        classes_not_drawn=classes_not_drawn,
        effects=[importance_chart(importances), *effect_charts(program, rows.x, importances, shown)],
        left_out=training.left_out,
        drawing=draw_network(network, rows.x),
        history=[accuracy.history_chart(training.history)] if training.history else [],
        layers=wording.history_table(training),
        equations=equations(model),
        verification=verification,
        failures=any(check.status == "failed" for check in verification.checks),
        check_headings=HEADINGS,
        version=__version__,
        figure=wording.figure,
        counted=counted,
    )


def _metrics(evaluation: Evaluation | None, here: dict[str, float]) -> list[_Metric]:
    held_out, baseline = (evaluation.metrics, evaluation.baseline) if evaluation else ({}, {})
    return [
        _Metric(
            title,
            held_out.get(name),
            baseline.get(name),
            here.get(name),
            "lower" if name in LOWER_IS_BETTER else "higher",
        )
        for name, title in METRIC_TITLES.items()
        if name in held_out or name in here
    ]
