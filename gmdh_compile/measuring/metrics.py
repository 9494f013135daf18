"""Weighted error measures. `y` is the number or the class's position; `values` is [rows, outputs]."""

import numpy as np

from gmdh_compile.arrays import Floats

# A probability of 0 for the true class counts as this, so that the log loss stays finite.
SMALLEST_PROBABILITY = 1e-15

METRIC_TITLES = {
    "rmse": "RMSE",
    "mae": "Mean absolute error",
    "r2": "R²",
    "log_loss": "Log loss",
    "accuracy": "Accuracy",
    "auc": "Area under ROC",
}
LOWER_IS_BETTER = frozenset({"rmse", "mae", "log_loss"})


def measure(y: Floats, values: Floats, weight: Floats) -> dict[str, float]:
    """The main measure comes first. One that these rows leave undefined is left out."""
    share = weight / weight.sum()
    metrics = _of_numbers(y, values[:, 0], share) if values.shape[1] == 1 else _of_classes(y, values, share)
    return {name: float(value) for name, value in metrics.items() if np.isfinite(value)}


def _of_numbers(y: Floats, predicted: Floats, share: Floats) -> dict[str, float]:
    rmse = _root_mean_square(y - predicted, share)
    metrics = {"rmse": rmse, "mae": float(share @ np.abs(y - predicted))}
    if y.min() < y.max():
        metrics["r2"] = 1 - np.square(rmse / _root_mean_square(y - share @ y, share))
    return metrics


def _root_mean_square(values: Floats, share: Floats) -> float:
    # Squaring very large or very small units directly would leave the range of a float.
    unit = np.abs(values).max() or 1.0
    return float(unit * np.sqrt(share @ np.square(values / unit)))


def _of_classes(y: Floats, probabilities: Floats, share: Floats) -> dict[str, float]:
    of_truth = probabilities[np.arange(len(y)), y.astype(np.intp)]
    metrics = {
        "log_loss": float(share @ -np.log(np.maximum(of_truth, SMALLEST_PROBABILITY))),
        "accuracy": float(np.average(probabilities.argmax(axis=1) == y, weights=share)),
    }
    if probabilities.shape[1] == 2 and y.min() < y.max():
        metrics["auc"] = area_under(*roc_curve(y, probabilities[:, 1], share))
    return metrics


def roc_curve(positive: Floats, score: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, from the strictest threshold down. Both kinds of row must be present."""
    _, rank = np.unique(-score, return_inverse=True)
    false, true = (np.cumsum(np.bincount(rank + 1, weight * kind)) for kind in (1 - positive, positive))
    return false / false[-1], true / true[-1]


def area_under(x: Floats, y: Floats) -> float:
    return float(np.trapezoid(y, x))
