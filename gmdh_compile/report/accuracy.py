"""Charts of how well a model predicts some rows, and of how its error fell in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.measuring.metrics import area_under, roc_curve
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Layer
from gmdh_compile.report.charts import COLOURS, Bar, Bars, Plot, Series, extent
from gmdh_compile.report.wording import figure

MAX_DOTS = 1_500
MAX_BINS = 40
MAX_CURVE_POINTS = 300
CALIBRATION_GROUPS = 10
MAX_MATRIX_CLASSES = 20
DIAGONAL = Series("guide", (0, 1), (0, 1))


def number_charts(actual: Floats, predicted: Floats) -> list[Plot]:
    residuals = actual - predicted
    dots = np.random.default_rng(0).permutation(len(actual))[:MAX_DOTS]
    sampled = f" A seeded sample of {MAX_DOTS:,} is drawn." if len(actual) > MAX_DOTS else ""
    both = extent(actual[dots], predicted[dots])
    counts, edges = np.histogram(residuals, np.linspace(*extent(residuals), min(MAX_BINS, 6 + len(actual) // 10)))
    return [
        Plot(
            "Predicted against actual",
            f"A perfect model would put every row on the dashed line.{sampled}",
            ("Actual", "Predicted"),
            [Series("dots", actual[dots], predicted[dots]), Series("guide", both, both)],
        ),
        Plot(
            "Residuals",
            "A curve or a fan shows where the model is biased or less sure.",
            ("Predicted", "Actual − predicted"),
            [Series("dots", predicted[dots], residuals[dots]), Series("guide", extent(predicted[dots]), (0, 0))],
        ),
        Plot(
            "Size of the errors",
            f"Nine rows in ten are predicted within {figure(np.quantile(np.abs(residuals), 0.9))}.",
            ("Actual − predicted", "Rows"),
            [Series("area", edges.repeat(2), np.pad(counts.repeat(2), 1))],
        ),
    ]


def commonest_classes(shares: Floats, limit: int = COLOURS) -> list[int]:
    """In their own order."""
    return sorted(np.argsort(-shares, kind="stable")[:limit].tolist())


def class_charts(target: ClassTarget, shown: Sequence[int], actual: Floats, probabilities: Floats) -> list[Plot | Bars]:
    plots = _roc(target, shown, actual, probabilities), _calibration(target, actual, probabilities)
    return [*plots, *([_recall(target, shown, actual, probabilities)] if len(shown) > 1 else [])]


def _recall(target: ClassTarget, shown: Sequence[int], actual: Floats, probabilities: Floats) -> Bars:
    bars, right = [], probabilities.argmax(axis=1) == actual
    for colour, position in enumerate(shown):
        if len(found := right[actual == position]):
            bars.append(Bar(str(target.labels[position]), [(0, found.mean(), colour)], f"{found.mean():.1%}"))
    return Bars("Recall", "The share of each class's rows that the model labels correctly.", bars)


def _roc(target: ClassTarget, shown: Sequence[int], actual: Floats, probabilities: Floats) -> Plot:
    curves = []
    for colour, position in enumerate(shown):
        positive = (actual == position).astype(float)
        if 0 < positive.sum() < len(positive):
            false, true = roc_curve(positive, probabilities[:, position], np.ones(len(actual)))
            points = np.unique(np.linspace(0, len(false) - 1, MAX_CURVE_POINTS).astype(int))
            label = f"{target.labels[position]} (area {area_under(false, true):.3f})"
            curves.append(Series("line", false[points], true[points], colour, label))
    caption = "Each class against the rest. Nearer the top left is better; the dashed line is guessing."
    return Plot("ROC curve", caption, ("False positive rate", "True positive rate"), [DIAGONAL, *curves])


def _calibration(target: ClassTarget, actual: Floats, probabilities: Floats) -> Plot:
    if len(target.labels) == 2:
        stated, happened, subject = probabilities[:, 1], actual == 1, f"“{target.labels[1]}”"
    else:
        stated, happened = probabilities.max(axis=1), probabilities.argmax(axis=1) == actual
        subject = "the predicted class"
    # Rows of equal probability stay in one group, since their order says nothing.
    cuts = np.quantile(stated, np.linspace(0, 1, min(CALIBRATION_GROUPS, 1 + len(stated) // 10) + 1)[1:-1])
    _, group, sizes = np.unique(np.searchsorted(cuts, stated), return_inverse=True, return_counts=True)
    return Plot(
        "Calibration",
        f"Rows grouped by the probability of {subject}. On the dashed line, 80% comes true 80% of the time.",
        ("Predicted probability", "Observed share"),
        [DIAGONAL, Series("marked", np.bincount(group, stated) / sizes, np.bincount(group, happened) / sizes)],
    )


@dataclass(frozen=True)
class Confusion:
    labels: Sequence[str]
    # [actual, predicted]
    counts: Sequence[Sequence[int]]


def confusion(target: ClassTarget, actual: Floats, probabilities: Floats) -> Confusion:
    """Past the limit, the rarest classes share the last row and column."""
    truth, classes = actual.astype(np.intp), len(target.labels)
    shown = commonest_classes(np.bincount(truth, minlength=classes).astype(float), MAX_MATRIX_CLASSES)
    labels = [str(target.labels[position]) for position in shown] + ["(others)"] * (classes > len(shown))
    place = np.full(classes, len(shown))
    place[shown] = range(len(shown))
    counts = np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, (place[truth], place[probabilities.argmax(axis=1)]), 1)
    return Confusion(labels, counts.tolist())


def history_chart(history: Sequence[Layer]) -> Plot:
    layers = list(enumerate(history, 1))
    series = [Series("marked", [k for k, _ in layers], [layer.training_error for layer in history], 0, "Training")]
    if control := {k: layer.control_error for k, layer in layers if layer.control_error is not None}:
        series.append(Series("marked", list(control), list(control.values()), 1, "Control"))
    caption = "Control rows choose the neurons and stop the growth, so their error is not an independent test."
    return Plot("Error by layer", caption, ("Layer", "Root mean square error"), series, whole_x=True)
