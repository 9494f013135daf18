"""Ranking fitted candidates in a way that rounding cannot change."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats, Ints

# Mean squared errors this close, as a share of their size and for a response of spread 1, differ by rounding alone.
RELATIVE_TIE, ABSOLUTE_TIE = 1e-9, 1e-13


@dataclass(frozen=True)
class Candidate:
    function: str
    members: tuple[int, ...]
    params: Floats  # [splits, parameters]
    errors: Floats  # mean squares on the training rows, then on the control rows


def exceeds(error: Floats, other: Floats) -> Floats:
    return np.asarray(error - other > RELATIVE_TIE * other + ABSOLUTE_TIE)


def rank(errors: Floats, count: int) -> Ints:
    """The best few by control error, given errors [2, candidates].

    Candidates that tie on both errors are one function in several forms, and only the first is kept.
    """
    training, control = errors
    order = np.argsort(control)
    tie = np.cumsum(np.r_[True, exceeds(control[order[1:]], control[order[:-1]])])[: len(order)]
    order = order[tie <= count]
    tie = tie[: len(order)]
    order = order[np.lexsort((training[order], tie))]
    distinct = np.r_[True, (tie[1:] > tie[:-1]) | exceeds(training[order[1:]], training[order[:-1]])][: len(order)]
    return np.asarray(np.minimum.reduceat(order, np.flatnonzero(distinct))[:count])


def shortlist(
    function: str, members: Ints, params: Floats, errors: Floats, count: int, limit: float
) -> list[Candidate]:
    """The best of many candidates, which lie along each array's last axis, with control errors under a limit."""
    usable = np.flatnonzero(errors[1] <= limit)
    return [
        Candidate(function, tuple(members[:, k].tolist()), params[..., k].copy(), errors[:, k].copy())
        for k in np.sort(usable[rank(errors[:, usable], count)])
    ]


def best(candidates: list[Candidate], count: int) -> list[Candidate]:
    return [candidates[k] for k in rank(np.reshape([c.errors for c in candidates], (-1, 2)).T, count)]
