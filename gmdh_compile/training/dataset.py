"""What a trainer is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Protocol

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.columns import ClassTarget, Column, Target
from gmdh_compile.network.graph import Network
from gmdh_compile.network.model import Layer
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.training.splits import draw


@dataclass(frozen=True)
class Batch:
    """Coded rows, each with a target and a positive weight. A batch may be empty."""

    rows: Ints  # numbers in the table
    x: Floats  # [columns, rows]: numbers (NaN when missing) and category codes
    y: Floats  # the number, or the class's position
    weight: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: Mask) -> Batch:
        if chosen.all():
            return self
        return Batch(self.rows[chosen], self.x.compress(chosen, axis=1), self.y[chosen], self.weight[chosen])

    @staticmethod
    def join(batches: Sequence[Batch]) -> Batch:
        return Batch(
            np.concatenate([batch.rows for batch in batches]),
            np.concatenate([batch.x for batch in batches], axis=1),
            np.concatenate([batch.y for batch in batches]),
            np.concatenate([batch.weight for batch in batches]),
        )


# Called with a stage's name and the share of it that is done.
Progress = Callable[[str, float], None]


def no_progress(stage: str, done: float) -> None:
    pass


@dataclass(frozen=True)
class Dataset:
    columns: tuple[Column, ...]
    target: Target
    batches: Blocks[Batch]
    n_rows: int
    # Rows in each class; empty for a number.
    class_counts: tuple[int, ...]
    seed: int
    jobs: int
    progress: Progress = no_progress
    # Control rows that the user supplied, for the classic trainer.
    control: Blocks[Batch] | None = None

    def sampler(self, limit: int) -> Callable[[Ints], Mask]:
        """Tells which rows are in the sample of about that many. A larger sample includes a smaller one."""
        return partial(_in_sample, limit / self.n_rows, self.seed)

    def sampled(self, limit: int) -> Blocks[Batch]:
        """Every row if there are at most `limit`, or else that sample."""
        return self.batches if limit >= self.n_rows else self.batches.map(partial(_chosen, self.sampler(limit)))

    def sample(self, limit: int) -> Batch:
        """Those rows together, in one pass."""
        return Batch.join(list(self.sampled(limit).gather(itself)))


def itself(batch: Batch) -> Batch:
    return batch


def _in_sample(fraction: float, seed: int, rows: Ints) -> Mask:
    return draw(rows, seed, "sample") < fraction


def _chosen(sampler: Callable[[Ints], Mask], batch: Batch) -> Batch:
    return batch.where(sampler(batch.rows))


def responses(target: Target, y: Floats) -> Floats:
    """What the head's scores are fitted to [scores, rows]: the standardised number, or 0/1 class indicators."""
    if isinstance(target, ClassTarget):
        classes = np.arange(len(target.labels))
        return np.asarray(y == (classes[1:] if len(classes) == 2 else classes)[:, None], float)
    return ((y - target.mean) / target.spread)[None]


@dataclass(frozen=True)
class Trained:
    network: Network
    history: tuple[Layer, ...] = ()
    outlier_rows: tuple[int, ...] = ()


class Method(Protocol):
    """A trainer and its settings, as a frozen dataclass that checks them when it is made."""

    name: ClassVar[str]

    def train(self, dataset: Dataset) -> Trained: ...
