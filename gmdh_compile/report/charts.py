"""Charts as coordinates and labels, which the templates turn into SVG and HTML."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

WIDTH, HEIGHT = 340, 260
LEFT, RIGHT, TOP, BOTTOM = 62, WIDTH - 14, 8, HEIGHT - 42
TICKS = 5
# The style sheet has this many colours, c0 and up.
COLOURS = 10

Range = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """`marked` is a line with a dot at each point; a `guide` is a dashed line that shows the ideal."""

    kind: Literal["dots", "line", "marked", "area", "guide"]
    x: ArrayLike
    y: ArrayLike
    colour: int = 0
    label: str = ""


class Axis:
    """A linear scale from values to pixels, with ticks at round values."""

    def __init__(self, title: str, values: Range, pixels: Range, whole: bool = False) -> None:
        low, high = values
        if high - low <= 1e-12 * abs(high):
            low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
        margin = (high - low) * 0.03
        self.title, self._values, self._pixels = title, (low - margin, high + margin), pixels
        rough = (high - low) / TICKS
        step = next(size for k in (1, 2, 5, 10) if (size := k * 10.0 ** math.floor(math.log10(rough))) >= rough * 0.8)
        step = max(step, 1.0) if whole else step
        ticks = np.arange(math.ceil(self._values[0] / step), math.floor(self._values[1] / step) + 1) * step
        self.ticks = list(zip(self.place(ticks), _tick_labels(ticks.tolist(), step), strict=True))

    def place(self, values: ArrayLike) -> list[float]:
        pixels: list[float] = np.interp(np.asarray(values, float), self._values, self._pixels).round(1).tolist()
        return pixels


def _tick_labels(ticks: Sequence[float], step: float) -> list[str]:
    largest = max(map(abs, ticks))
    if not 1e-3 <= largest < 1e12:
        digits = max(1, math.floor(math.log10(largest or step)) - math.floor(math.log10(step)) + 1)
        return [f"{tick:.{digits}g}" for tick in ticks]
    unit, suffix = next(
        ((unit, suffix) for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if largest >= 10 * unit), (1.0, "")
    )
    decimals = max(0, -math.floor(math.log10(step / unit)))
    return [f"{tick / unit:.{decimals}f}{suffix}" if tick else "0" for tick in ticks]


def extent(*values: ArrayLike) -> Range:
    joined = np.concatenate([np.ravel(part) for part in values])
    return float(joined.min()), float(joined.max())


class Plot:
    def __init__(
        self,
        title: str,
        caption: str,
        axis_titles: tuple[str, str],
        series: Sequence[Series],
        y_range: Range | None = None,
        whole_x: bool = False,
    ) -> None:
        self.title, self.caption, self.size = title, caption, (WIDTH, HEIGHT)
        self.left, self.right, self.top, self.bottom = LEFT, RIGHT, TOP, BOTTOM
        self.x = Axis(axis_titles[0], extent(*(one.x for one in series)), (LEFT, RIGHT), whole_x)
        self.y = Axis(axis_titles[1], y_range or extent(*(one.y for one in series)), (BOTTOM, TOP))
        # Labels of many digits would run into one another.
        self.x.ticks = self.x.ticks[:: 1 + sum(len(label) + 1 for _, label in self.x.ticks) // 44]
        self.marks = [(one, list(zip(self.x.place(one.x), self.y.place(one.y), strict=True))) for one in series]
        self.legend = [(one.colour, one.label) for one in series if one.label]


@dataclass(frozen=True)
class Bar:
    label: str
    # Each piece's start and end, as shares of the full width, and its colour.
    pieces: Sequence[tuple[float, float, int]]
    value: str = ""


@dataclass(frozen=True)
class Bars:
    title: str
    caption: str
    bars: Sequence[Bar]
    legend: Sequence[tuple[int, str]] = ()
