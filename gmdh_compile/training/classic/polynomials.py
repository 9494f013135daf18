"""Candidates that are linear in their coefficients, fitted and judged from moments alone."""

from itertools import combinations

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.training.classic.families import Polynomial
from gmdh_compile.training.classic.passes import LINE, Survey
from gmdh_compile.training.classic.shapes import NEAREST_POLE
from gmdh_compile.training.moments import Design, Moments, pairs

# Triples grow with the cube of the pool, so they are drawn from the members that explain most by themselves.
TRIPLE_MEMBERS = 64
# Survivors are near copies of one another. Their finest differences take huge coefficients, and fit only noise.
CUTOFF = 1e-8


def inputs_to_try(polynomial: Polynomial, survey: Survey, newest: int, bounds: Floats, shifts: Floats) -> Ints:
    """Ascending positions in the pool [inputs, candidates], of which the first is among the newest members."""
    if polynomial.n_inputs == 1:
        return np.arange(newest)[None]
    if polynomial.n_inputs == 3:
        delivered = Moments(survey.layouts[False], survey.sums.moments[False][-1, :1])
        members = most_telling(delivered, len(bounds), LINE, TRIPLE_MEMBERS)
        triples = np.array(list(combinations(members.tolist(), 3)), np.int64).reshape(-1, 3).T
        return triples[:, triples[0] < newest]
    chosen = pairs(len(bounds), newest)
    if polynomial.divisor is not None:
        low, high = bounds.T + shifts
        clear_of_zero = np.maximum(low, -high) > NEAREST_POLE * (high - low)
        return chosen[:, clear_of_zero[chosen[polynomial.divisor]]]
    return chosen


def most_telling(moments: Moments, members: int, design: Design, count: int) -> Ints:
    """The members, in their own order, whose one-input fits explain most."""
    equations = moments.normal_equations(np.arange(members)[None], design)
    share = equations.gain(equations.solve())[0] / (moments.squares[0] or 1)
    return np.sort(np.argsort(-share.round(9), kind="stable")[:count])


def fit_polynomials(survey: Survey, design: Design, shifted: bool, members: Ints) -> tuple[Floats, Floats]:
    """Coefficients [splits, terms, candidates], and mean squared errors [2, candidates]."""
    layout, moments = survey.layouts[shifted], survey.sums.moments[shifted]
    coefficients = np.empty((len(moments), len(design), members.shape[1]))
    gains = np.empty((len(moments), 2, members.shape[1]))
    for split, sides in enumerate(moments):
        training = layout.normal_equations(sides[:1], members, design)
        solution = training.solve(CUTOFF)
        coefficients[split], gains[split, 0] = solution[:, 0], training.gain(solution)
        gains[split, 1] = layout.normal_equations(sides[1:], members, design).gain(solution)
    return coefficients, survey.mean_errors(moments[..., layout.squares, None] - gains)
