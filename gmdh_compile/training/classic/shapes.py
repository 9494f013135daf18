"""Where the fit of each nonlinear curve may start, and how far its shape may move.

Every curve is p0 + p1·g(a), and its shape is the parameters of g. The limits keep a pole outside the input's bounds,
and stop short of a straight line, which a curve reaches only as its coefficients grow without end.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gmdh_compile.network.functions import EXP_LIMIT

# The distance from the input's bounds to a pole, as a share of their width.
NEAREST_POLE, FARTHEST_POLE = 1e-4, 30.0


class Start(NamedTuple):
    shape: tuple[float, ...]
    least: tuple[float, ...]
    most: tuple[float, ...]


def _pole_below(low: float, high: float, marks: list[float]) -> Iterator[Start]:
    width = high - low
    for distance in (0.001, 0.01, 0.1, 1, 10):
        yield Start((distance * width - low,), (NEAREST_POLE * width - low,), (FARTHEST_POLE * width - low,))


def _pole_either_side(low: float, high: float, marks: list[float]) -> Iterator[Start]:
    yield from _pole_below(low, high, marks)
    yield from map(_negated, _pole_below(-high, -low, marks))


def _exponential(low: float, high: float, marks: list[float]) -> Iterator[Start]:
    width = high - low
    fastest = EXP_LIMIT / max(abs(low), abs(high), width)
    for rate in np.geomspace(0.5 / width, fastest / 2, 4).tolist():
        growth = Start((rate,), (1 / (FARTHEST_POLE * width),), (fastest,))
        yield from (growth, _negated(growth))


def _logistic(low: float, high: float, marks: list[float]) -> Iterator[Start]:
    width = high - low
    for rate in (4, 16, 64):
        for middle in marks:
            yield Start((rate / width, middle), (0.5 / width, low - width / 2), (1000 / width, high + width / 2))


def _gaussian(low: float, high: float, marks: list[float]) -> Iterator[Start]:
    width = high - low
    for spread in (0.03, 0.1, 0.4):
        for middle in marks:
            yield Start((middle, spread * width), (low - width / 2, width / 1000), (high + width / 2, 4 * width))


def _negated(start: Start) -> Start:
    return Start((-start.shape[0],), (-start.most[0],), (-start.least[0],))


# From an input's bounds, and some of its quantiles.
SHAPES: dict[str, Callable[[float, float, list[float]], Iterator[Start]]] = {
    "logistic": _logistic,
    "asymptotic": _pole_either_side,
    "gaussian": _gaussian,
    "exponential": _exponential,
    "log": _pole_below,
}
