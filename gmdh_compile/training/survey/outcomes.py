"""The target: which task it means, what its labels are, and which rows can be learned from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from gmdh_compile.arrays import Floats, Mask
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import BOOLEAN_WORDS, PADDING, ClassTarget, Label, NumberTarget, Target
from gmdh_compile.tables.coding import code_target, target_kind
from gmdh_compile.tables.limits import MAX_CLASSES, MAX_MAGNITUDE
from gmdh_compile.tables.names import fold
from gmdh_compile.tables.table import Block, Kind, Table
from gmdh_compile.tables.wording import listed, quoted
from gmdh_compile.training.survey.counting import ValueCounts

Task = Literal["regression", "classification"]
# A regression target with this few values may be meant as classes.
FEW_VALUES = 12


@dataclass(frozen=True)
class Outcomes:
    """How to read each row's target and weight. A number's statistics are not known yet."""

    target: Target
    weight: str | None
    # The column holds positions in the labels rather than labels.
    coded: bool = False

    @property
    def kinds(self) -> dict[str, Kind]:
        weight: dict[str, Kind] = {} if self.weight is None else {self.weight: "number"}
        return {self.target.name: "number" if self.coded else target_kind(self.target)} | weight

    def of(self, block: Block) -> tuple[Floats, Floats, Mask]:
        """Each row's target and weight, and whether it has both."""
        name = self.target.name
        y = block.numbers(name) if self.coded else code_target(self.target, block.cells[name])
        check_magnitude(block, name, y)
        if self.weight is None:
            return y, np.ones(block.n_rows), ~np.isnan(y)
        weight = block.numbers(self.weight)
        if len(bad := np.flatnonzero(~((weight >= 0) & (weight <= MAX_MAGNITUDE)))):
            raise block.error(bad[0], self.weight, f"a weight must be a finite number from 0 up, not {weight[bad[0]]}")
        return y, weight, ~np.isnan(y) & (weight > 0)


def unmeasured(name: str) -> NumberTarget:
    return NumberTarget(name, 0.0, 0.0, 0.0, 0.0)


def check_magnitude(block: Block, name: str, values: Floats) -> None:
    if len(huge := np.flatnonzero(np.abs(values) > MAX_MAGNITUDE)):
        problem = f"{values[huge[0]]:g} is beyond the limit of ±{MAX_MAGNITUDE:g}: empty the cell or rescale the column"
        raise block.error(huge[0], name, problem)


def choose_target(table: Table, name: str, kind: Kind, task: Task | None, jobs: int) -> tuple[Target, str]:
    """The target, and a note that says which task was chosen if none was given."""
    if task == "regression":
        return unmeasured(name), ""
    if kind == "date" and task is None:
        raise InputError(f"the target {quoted(name)} holds dates: turn them into numbers, such as days since a start")
    values = _count_values(table, name, "text" if kind == "date" else kind, jobs)
    if kind == "number" and task is None and not values.counts.keys() <= {0, 1}:
        hint = " (for classes, say --task classification)" if len(values.counts) <= FEW_VALUES else ""
        return unmeasured(name), f"Task: regression, to predict the number in {quoted(name)}{hint}."
    if values.overflowed:
        raise InputError(
            f"the target {quoted(name)} has more than the limit of {MAX_CLASSES:,} classes; "
            "if it is a number, say --task regression"
        )
    labels: list[Label]
    if kind in ("text", "date"):
        labels = [*sorted(group[0].strip(PADDING) for group in values.spellings())]
    else:
        labels = _typed_labels(sorted(values.counts), kind, _count_values(table, name, "text", jobs))
    hint = " (for a number, say --task regression)" if kind == "number" else ""
    note = f"Task: classification of {quoted(name)} into {len(labels)} classes: {listed(list(map(str, labels)))}{hint}."
    return ClassTarget(name, tuple(labels)), "" if task else note


def _count_values(table: Table, name: str, kind: Kind, jobs: int) -> ValueCounts:
    return table.read({name: kind}, jobs).reduce(partial(_block_values, name))


def _block_values(name: str, block: Block) -> ValueCounts:
    return ValueCounts.of(block.cells[name], MAX_CLASSES)


def _typed_labels(values: list[float], kind: Kind, spelled: ValueCounts) -> list[Label]:
    """Labels of the type that prints as the table spells them."""
    words = [group[0].strip(PADDING) for group in spelled.spellings()]
    if kind == "boolean":
        truths = sorted(word for word in words if fold(word) in BOOLEAN_WORDS)
        as_python_spells = set(truths) <= {"False", "True"}
        return [*map(bool, values)] if as_python_spells or {"0", "1"} & set(words) else [*truths]
    whole = all(value.is_integer() and abs(value) < 2**53 for value in values)
    return [*map(int, values)] if whole and not any(word.endswith(".0") for word in words) else [*values]


@dataclass(frozen=True)
class Spread:
    """The range and weighted moments of some numbers, added without the cancellation of raw sums of squares."""

    weight: float = 0.0
    mean: float = 0.0
    variance: float = 0.0
    low: float = np.inf
    high: float = -np.inf

    @staticmethod
    def of(y: Floats, weight: Floats) -> Spread:
        if not len(y):
            return Spread()
        total = float(weight.sum())
        share = weight / total
        mean = float((share * y).sum())
        return Spread(total, mean, float((share * (y - mean) ** 2).sum()), float(y.min()), float(y.max()))

    def __add__(self, other: Spread) -> Spread:
        if not other.weight:
            return self
        total = self.weight + other.weight
        share, step = other.weight / total, other.mean - self.mean
        variance = (1 - share) * (self.variance + share * step**2) + share * other.variance
        return Spread(total, self.mean + share * step, variance, min(self.low, other.low), max(self.high, other.high))
