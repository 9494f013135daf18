"""When an engine's answers count as the same as `predict`'s."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.compiler.evaluate import Scores
from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.program import Program
from gmdh_compile.network.columns import NumberColumn, NumberTarget, Target
from gmdh_compile.verify.trial import Answers

# The largest error allowed, as a share of a number's spread and in a probability. float32 promises no bound of its
# own, so its limit only tells a gross error from rounding.
LIMITS: dict[Precision, tuple[float, float]] = {
    "float64": (1e-12, 1e-12),
    "float32": (0.01, 0.01),
    "fixed": (0.001, 0.002),
}
ULPS = 4
# No 32-bit type rounds a column's value by more than this share of its range.
ROUNDING = 0.001


@dataclass(frozen=True)
class Comparison:
    # Infinite if the engine gave NaN or NULL.
    difference: float
    labels_differing: int | None
    # Rows outside the tolerance, in their value, their label or their count of unfamiliar values.
    wrong: Mask
    # What the first of them shows.
    example: str


def _tolerance(target: Target, expected: Floats, precision: Precision) -> Floats:
    """The largest difference allowed from each expected value."""
    of_spread, of_probability = LIMITS[precision]
    allowed = np.full(expected.shape, of_spread * target.spread if isinstance(target, NumberTarget) else of_probability)
    if precision == "float64":
        allowed += ULPS * np.spacing(abs(expected))
    elif precision == "float32":
        allowed += of_spread * _overshoot(target, expected)
    return allowed


def _overshoot(target: Target, values: Floats) -> Floats:
    """How far outside the training range. There a polynomial is huge, and can be right only in its leading digits."""
    low, high = (target.low, target.high) if isinstance(target, NumberTarget) else (0, 1)
    return np.abs(values - np.clip(values, low, high))


def compare(program: Program, x: Floats, expected: Scores, answers: Answers, precision: Precision) -> Comparison:
    """`x` holds the column values [columns, rows] from which `expected` was computed."""
    allowed = _tolerance(program.target, expected.values, precision)
    differences = abs(answers.values - expected.values)
    differences[np.isnan(differences)] = np.inf
    fewest = expected.unfamiliar - (0 if precision == "float64" else _barely_out_of_range(program, x))
    wrong_values = np.asarray(~(differences <= allowed).all(axis=1))
    wrong_counts = ~((fewest <= answers.unfamiliar) & (answers.unfamiliar <= expected.unfamiliar))
    wrong_labels, labels_differing = np.zeros_like(wrong_values), None
    if answers.classes is not None:
        # Each of two rounded probabilities may err, in opposite directions.
        closeness = allowed.max(axis=1) * (1 if precision == "float64" else 2)
        wrong_labels = _wrong_labels(expected, answers.values, answers.classes, closeness)
        labels_differing = int(np.count_nonzero(answers.classes != expected.classes))
    wrong = wrong_values | wrong_labels | wrong_counts
    row, example = int(wrong.argmax()), ""
    if wrong_values[row]:
        output = differences[row].argmax()
        example = f"{answers.values[row, output]} where predict gives {expected.values[row, output]}"
    elif wrong_labels[row]:
        example = "another label than predict gives"
    elif wrong_counts[row]:
        example = f"unfamiliar = {answers.unfamiliar[row]} where predict gives {expected.unfamiliar[row]}"
    if isinstance(target := program.target, NumberTarget):
        # The last digits of a wild extrapolation would hide the error on every row that matters.
        differences[~wrong & (_overshoot(target, expected.values[:, 0]) > target.high - target.low)] = 0
    return Comparison(float(differences.max()), labels_differing, wrong, example)


def _wrong_labels(expected: Scores, values: Floats, classes: Ints, closeness: Floats) -> Mask:
    """Another label is excused when the two are that close. An exact tie must go to the first class."""
    rows, best = np.arange(len(classes)), expected.classes
    lead = expected.values[rows, best] - expected.values[rows, classes]
    tie = (lead == 0) & (values[rows, best] == values[rows, classes])
    return np.asarray((classes != best) & ((classes < 0) | (lead > closeness) | tie))


def _barely_out_of_range(program: Program, x: Floats) -> Ints:
    """How many of each row's values a narrower number type may round back into the training range."""
    counts = np.zeros(x.shape[1], np.int64)
    for column, values in zip(program.columns, x, strict=True):
        if isinstance(column, NumberColumn):
            margin = ROUNDING * (column.high - column.low or max(abs(column.high), 1))
            counts += (column.low - margin <= values) & (values < column.low)
            counts += (column.high < values) & (values <= column.high + margin)
    return counts
