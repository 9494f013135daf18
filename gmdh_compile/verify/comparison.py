"""When an engine's answers count as the same as `predict`'s."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.compiler.evaluate import Scores
from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.program import Program
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, Target
from gmdh_compile.verify.trial import Answers

# Of the target's spread, which is 1 for a probability.
FLOAT64_TOLERANCE = 1e-12
ULPS = 4
# Fixed point promises these. float32 promises nothing, but an error beyond them is no rounding error.
COARSE_TOLERANCE = 0.001
COARSE_PROBABILITY_TOLERANCE = 0.002


@dataclass(frozen=True)
class Comparison:
    # Infinite if the engine gave NaN or NULL.
    difference: float
    labels_differing: int | None
    # Rows outside the tolerance, in their value, their label or their count of unfamiliar values.
    wrong: Mask
    # What the first of them shows.
    example: str


def tolerance(target: Target, expected: Floats, precision: Precision) -> Floats:
    """The largest difference allowed from each expected value."""
    if precision == "float64":
        spread = target.spread if isinstance(target, NumberTarget) else 1.0
        return np.asarray(FLOAT64_TOLERANCE * spread + ULPS * np.spacing(abs(expected)))
    if isinstance(target, ClassTarget):
        return np.full(expected.shape, COARSE_PROBABILITY_TOLERANCE)
    if precision == "fixed":
        return np.full(expected.shape, COARSE_TOLERANCE * target.spread)
    # A polynomial far outside its training range can only be right in its leading digits.
    overshoot = abs(expected - expected.clip(target.low, target.high))
    return np.asarray(COARSE_TOLERANCE * (target.spread + overshoot))


def compare(program: Program, x: Floats, expected: Scores, answers: Answers, precision: Precision) -> Comparison:
    """`x` holds the column values [columns, rows] from which `expected` was computed."""
    allowed = tolerance(program.target, expected.values, precision)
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
            margin = COARSE_TOLERANCE * (column.high - column.low or max(abs(column.high), 1))
            counts += (column.low - margin <= values) & (values < column.low)
            counts += (column.high < values) & (values <= column.high + margin)
    return counts
