"""The tolerance and the tie rule, at their limits."""

import numpy as np
import pytest

from gmdh_compile.compiler.evaluate import Scores
from gmdh_compile.compiler.program import Program
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget
from gmdh_compile.verify.comparison import compare
from gmdh_compile.verify.trial import Answers

NUMBER = NumberTarget("y", -100.0, 100.0, 0.0, 10.0)
CLASSES = ClassTarget("y", ("a", "b"))


def accepted(target, expected, given, label=None, precision="float64", x=0.5, unfamiliar=(0, 0)):
    program = Program((NumberColumn("x", 0.0, 1.0),), target, (), (), 0)
    scores = Scores(np.array([expected], float), np.array(unfamiliar[:1]))
    classes = None if label is None else np.array([label])
    answers = Answers(np.array([given], float), classes, np.array(unfamiliar[1:]), 0.0, 0, "")
    comparison = compare(program, np.array([[x]]), scores, answers, precision)
    assert bool(comparison.example) == comparison.wrong[0]
    return not comparison.wrong[0]


@pytest.mark.parametrize(
    ("precision", "value", "near", "far"),
    [
        ("float64", 0.0, 0.99e-11, 1.01e-11),
        ("float64", 2.0**52, 4, 5),
        ("fixed", 50.0, 0.0099, 0.0101),
        ("float32", 50.0, 0.099, 0.101),
        ("float32", 1100.0, 10.0, 10.2),
    ],
)
def test_the_tolerance_for_a_number(precision, value, near, far):
    assert accepted(NUMBER, [value], [value - near], precision=precision)
    assert not accepted(NUMBER, [value], [value - far], precision=precision)


@pytest.mark.parametrize(("precision", "limit"), [("float64", 1e-12), ("float32", 0.01), ("fixed", 0.002)])
def test_the_tolerance_for_probabilities(precision, limit):
    assert accepted(CLASSES, [0.9, 0.1], [0.9, 0.1 + 0.99 * limit], 0, precision)
    assert not accepted(CLASSES, [0.9, 0.1], [0.9, 0.1 + 1.01 * limit], 0, precision)


@pytest.mark.parametrize("precision", ["float64", "float32", "fixed"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_answer_is_a_wrong_answer(precision, value):
    assert not accepted(NUMBER, [1.0], [value], precision=precision)


@pytest.mark.parametrize(
    ("lead", "label", "expected"),
    [(0.0, 0, True), (0.0, 1, False), (0.9e-12, 1, True), (1.1e-12, 1, False), (0.0, -1, False), (0.9e-12, -1, False)],
)
def test_labels_may_differ_only_in_a_near_tie(lead, label, expected):
    probabilities = [0.5 + lead / 2, 0.5 - lead / 2]
    assert accepted(CLASSES, probabilities, probabilities, label) == expected


@pytest.mark.parametrize(
    ("precision", "x", "unfamiliar", "expected"),
    [
        ("float64", 1 + 1e-15, (1, 0), False),
        ("float32", 1 + 1e-15, (1, 0), True),
        ("float32", 1.1, (1, 0), False),
        ("float32", 1.0, (0, 1), False),
    ],
)
def test_only_rounding_into_range_excuses_another_count(precision, x, unfamiliar, expected):
    assert accepted(NUMBER, [1.0], [1.0], precision=precision, x=x, unfamiliar=unfamiliar) == expected


def test_the_reported_difference_leaves_out_wild_extrapolations_that_pass():
    program = Program((NumberColumn("x", 0.0, 1.0),), NUMBER, (), (), 0)
    expected = Scores(np.array([[1.0], [1e20]]), np.zeros(2, int))
    for far, difference in ((1.000001e20, 0.0625), (2e20, 1e20)):
        answers = Answers(np.array([[1.0625], [far]]), None, expected.unfamiliar, 0.0, 0, "")
        assert compare(program, np.zeros((1, 2)), expected, answers, "float32").difference == difference
