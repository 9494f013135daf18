"""The settings of residual growth."""

from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

from gmdh_compile.errors import InputError
from gmdh_compile.training.dataset import Dataset, Trained

MAX_NEURONS = 1024
LOSSES = ("squared", "robust")


@dataclass(frozen=True)
class Residual:
    name: ClassVar[str] = "residual"

    max_neurons: int = 128
    loss: str = "squared"

    def __post_init__(self) -> None:
        if not isinstance(self.max_neurons, Integral) or not 0 <= self.max_neurons <= MAX_NEURONS:
            raise InputError(f"max_neurons must be a whole number from 0 to {MAX_NEURONS}, not {self.max_neurons!r}")
        if self.loss not in LOSSES:
            raise InputError(f"loss must be {' or '.join(LOSSES)}, not {self.loss!r}")
        object.__setattr__(self, "max_neurons", int(self.max_neurons))

    def train(self, dataset: Dataset) -> Trained:
        # Numba is slow to import, and a program that only loads a model does not need it.
        from gmdh_compile.training.residual.trainer import train

        return train(dataset, self.max_neurons, robust=self.loss == "robust")
