"""Candidates that are linear in their coefficients, fitted and judged from moments alone."""

from itertools import combinations

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.training.classic.families import Polynomial
from gmdh_compile.training.classic.passes import Survey
from gmdh_compile.training.classic.shapes import NEAREST_POLE
from gmdh_compile.training.moments import Design, Moments, pairs

# Triples grow with the cube of the pool, so they are drawn from the members that explain most by themselves.
TRIPLE_MEMBERS = 64

CUTOFF = 1e-11
RIDGE = 0.0


def inputs_to_try(polynomial: Polynomial, survey: Survey, newest: int, shifted_bounds: Floats) -> Ints:
    """Positions in the pool [inputs, candidates]. Each candidate reads at least one of the newest members."""
    if polynomial.n_inputs == 1:
        return np.arange(newest)[None]
    if polynomial.n_inputs == 3:
        delivered = survey.moments[len(survey.errors) - 1, 0, False]
        members = most_telling(delivered, len(shifted_bounds), ((0,), (1,)), TRIPLE_MEMBERS)
        triples = np.array(list(combinations(members.tolist(), 3)), np.int64).reshape(-1, 3).T
        return triples[:, triples[0] < newest]
    chosen = pairs(len(shifted_bounds), newest)
    if polynomial.divides:
        chosen = np.concatenate([chosen, chosen[::-1]], axis=1)
        return chosen[:, _clear_of_zero(*shifted_bounds.T)[chosen[1]]]
    return chosen


def _clear_of_zero(low: Floats, high: Floats) -> Mask:
    return np.maximum(low, -high) > NEAREST_POLE * (high - low)


def most_telling(moments: Moments, members: int, design: Design, count: int) -> Ints:
    """The members, in their own order, whose one-input fits explain most."""
    equations = moments.normal_equations(np.arange(members)[None], design)
    share = equations.gain(equations.solve())[0] / (moments.squares[0] or 1)
    return np.sort(np.argsort(-share.round(9), kind="stable")[:count])


def fit_polynomials(survey: Survey, design: Design, shifted: bool, members: Ints) -> tuple[Floats, Floats]:
    """Coefficients [splits, terms, candidates], and mean squared errors [2, candidates]."""
    coefficients, sums = [], []
    for split in range(len(survey.errors)):
        sides = [survey.moments[split, side, shifted] for side in (0, 1)]
        equations = [moments.normal_equations(members, design) for moments in sides]
        solution = equations[0].solve(CUTOFF, RIDGE * sides[0].weight)
        coefficients.append(solution[:, 0])
        sums.append([m.squares[0] - e.gain(solution)[0] for m, e in zip(sides, equations, strict=True)])
    return np.array(coefficients), survey.mean_errors(np.array(sums))
