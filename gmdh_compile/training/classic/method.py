"""The classic trainer's settings, and the way from a dataset to its network."""

from dataclasses import dataclass
from functools import partial
from math import isqrt
from numbers import Integral, Real
from typing import ClassVar

import numpy as np

from gmdh_compile.errors import InputError
from gmdh_compile.network.graph import Feature
from gmdh_compile.training.classic.assembly import assemble
from gmdh_compile.training.classic.families import allow
from gmdh_compile.training.classic.growth import CONNECTIONS, NO_ROWS, Grown, grow
from gmdh_compile.training.classic.inputs import describe_inputs, screen
from gmdh_compile.training.classic.pool import arrange
from gmdh_compile.training.classic.search import Search
from gmdh_compile.training.classic.splitting import ALL_CONTROL, NO_CONTROL, RandomRows, RowsFrom, Split, k_folds
from gmdh_compile.training.dataset import Batch, Dataset, Trained, responses
from gmdh_compile.training.features import choose_features

CONTROL_ROWS = ("random", "last")
LIMITS = {"neurons_per_layer": 1024, "max_layers": 1000, "folds": 100}

# Encodings are chosen from a sample of about this many cells, and curves are fitted to this many rows.
SAMPLE_CELLS, MIN_SAMPLE_ROWS, CURVE_ROWS = 200_000, 2048, 8192
# The square of the number of features, times the splits, that the first layer's moments may hold.
MAX_PRODUCTS = 1024**2
# One control split is too few when it would have fewer rows than this, in all or of the rarest class.
FEW_ROWS, FEW_OF_A_CLASS, AUTOMATIC_FOLDS = 20, 4, 5


@dataclass(frozen=True)
class Classic:
    name: ClassVar[str] = "classic"

    neurons_per_layer: int = 16
    max_layers: int = 20
    control_fraction: float = 0.2
    functions: tuple[str, ...] = ("quadratic",)
    connections: str = "previous"
    control_rows: str = "random"
    # None chooses by the size of the table, and 1 is one control split.
    folds: int | None = None

    def __post_init__(self) -> None:
        # Settings are stored in the model file, so NumPy's numbers become plain ones.
        settle = partial(object.__setattr__, self)
        for name, limit in LIMITS.items():
            value = getattr(self, name)
            if name == "folds" and value is None:
                continue
            if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= limit:
                raise InputError(f"{name} must be a whole number from 1 to {limit}, not {value!r}")
            settle(name, int(value))
        fraction: object = self.control_fraction
        if not isinstance(fraction, Real) or not 0 < float(fraction) < 1:
            raise InputError(f"control_fraction must lie between 0 and 1, not {fraction!r}")
        settle("control_fraction", float(fraction))
        for name, choices in (("connections", tuple(CONNECTIONS)), ("control_rows", CONTROL_ROWS)):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        several = np.iterable(self.functions) and not isinstance(self.functions, str)
        settle("functions", tuple(self.functions) if several else (self.functions,))
        allow(self.functions)
        if self.control_rows == "last" and (self.folds or 1) > 1:
            raise InputError("folds mix the order of the rows: use either folds or the last rows as control")

    def train(self, dataset: Dataset) -> Trained:
        sample = dataset.sample(max(MIN_SAMPLE_ROWS, SAMPLE_CELLS // max(len(dataset.columns), 1)))
        splits = self._splits(dataset, sample)
        # Encodings learn from the target too, so they must not see the rows that will judge them.
        sample = sample.where(~splits[-1].controls(sample.rows))
        if not len(sample):
            raise InputError(NO_ROWS)
        # A pool cannot be empty. Where no column varies, a feature that does not either leads to a constant model.
        features = choose_features(dataset, sample) or (Feature("gap", 0),)
        allowed = allow(self.functions)
        curve_sample = dataset.sample(CURVE_ROWS) if allowed.curves else None
        n_scores = len(responses(dataset.target, sample.y[:0]))

        def grown_for(score: int) -> Grown:
            chosen = screen(dataset, features, sample, score, isqrt(MAX_PRODUCTS // len(splits)))
            by_split = partial(arrange, splits, dataset.target, score)
            sources = [dataset.batches.map(by_split).keep()]
            if dataset.control is not None:
                sources.append(dataset.control.map(partial(arrange, (ALL_CONTROL,), dataset.target, score)).keep())
            curve_rows = () if curve_sample is None else by_split(curve_sample)
            return grow(
                describe_inputs(dataset, chosen, allowed),
                Search(allowed, self.neurons_per_layer, sources, curve_rows, dataset.jobs),
                self.connections,
                self.max_layers,
                lambda done: dataset.progress("Growing layers", (score + done) / n_scores),
            )

        return assemble(dataset, [*map(grown_for, range(n_scores))])

    def _splits(self, dataset: Dataset, sample: Batch) -> tuple[Split, ...]:
        if dataset.control is not None:
            if self.control_rows == "last" or (self.folds or 1) > 1:
                raise InputError("a control set of your own takes the place of folds and of the last rows: give one")
            return (NO_CONTROL,)
        if self.control_rows == "last":
            return (RowsFrom(float(np.quantile(sample.rows, 1 - self.control_fraction))),)
        fewest = min(dataset.class_counts, default=dataset.n_rows) * self.control_fraction
        too_few = dataset.n_rows * self.control_fraction < FEW_ROWS or fewest < FEW_OF_A_CLASS
        folds = self.folds or (AUTOMATIC_FOLDS if too_few else 1)
        return k_folds(folds, dataset.seed) if folds > 1 else (RandomRows(0, self.control_fraction, dataset.seed),)
