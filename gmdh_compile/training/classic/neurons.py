"""Fitted neurons as columns of a table, and a ranking of them that rounding cannot change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.training.kernels import kernel

NAMES = tuple(FUNCTIONS)
MAX_INPUTS = max(formula.n_inputs for formula in FUNCTIONS.values())
MAX_PARAMS = max(formula.n_params for formula in FUNCTIONS.values())

# Mean squared errors this close, as a share of their size and for a response of spread 1, differ by rounding alone.
RELATIVE_TIE, ABSOLUTE_TIE = 1e-9, 1e-13


@dataclass(frozen=True)
class Neurons:
    """Inputs are positions in the pool. Spare places repeat the last input, or hold the parameter 0."""

    functions: Ints  # positions in NAMES
    inputs: Ints  # [neurons, MAX_INPUTS]
    params: Floats  # [splits, neurons, MAX_PARAMS]
    errors: Floats  # [2, neurons]: mean squares on the training rows, then on the control rows

    def __len__(self) -> int:
        return len(self.functions)

    @staticmethod
    def of(function: str, inputs: Ints, params: Floats, errors: Floats) -> Neurons:
        """From inputs [inputs, neurons] and parameters [splits, parameters, neurons]."""
        padded = np.zeros((len(params), inputs.shape[1], MAX_PARAMS))
        padded[:, :, : params.shape[1]] = params.mT
        slots = inputs.T.take(range(MAX_INPUTS), axis=1, mode="clip")
        return Neurons(np.full(len(slots), NAMES.index(function)), slots, padded, errors)

    @cached_property
    def by_function(self) -> list[tuple[str, Ints]]:
        return [(NAMES[k], (self.functions == k).nonzero()[0]) for k in set(self.functions.tolist())]


def best(groups: Sequence[Neurons], count: int, limit: float) -> Neurons:
    """Those with the least control errors, in order, as far as they are under a limit."""
    errors = np.concatenate([group.errors for group in groups], axis=1)
    chosen = rank(errors, count, limit)
    return Neurons(
        np.concatenate([group.functions for group in groups]).take(chosen),
        np.concatenate([group.inputs for group in groups]).take(chosen, axis=0),
        np.concatenate([group.params for group in groups], axis=1).take(chosen, axis=1),
        errors.take(chosen, axis=1),
    )


def rank(errors: Floats, count: int, limit: float) -> Ints:
    chosen = np.empty(count, np.int64)
    return chosen[: _rank(np.array(errors, order="C"), limit, chosen)]


def improves(error: float, on: float) -> bool:
    return error * (1 + RELATIVE_TIE) + ABSOLUTE_TIE < on


@kernel()
def _rank(errors: Floats, limit: float, chosen: Ints) -> int:
    """Candidates that tie on both errors are one function in several forms, and only the first is kept."""
    training, control = errors[0], errors[1]
    for place in range(len(chosen)):
        least = -1
        for k in range(len(control)):
            if control[k] < (limit if least < 0 else control[least]) and training[k] < np.inf:
                least = k
        if least < 0:
            return place
        tied = control[least] * (1 + RELATIVE_TIE) + ABSOLUTE_TIE
        for k in range(len(control)):
            if control[k] <= tied and training[k] < training[least]:
                least = k
        tied_in_training = training[least] * (1 + RELATIVE_TIE) + ABSOLUTE_TIE
        for k in range(len(control) - 1, -1, -1):
            if control[k] <= tied and training[k] <= tied_in_training:
                chosen[place], control[k] = k, np.inf
    return len(chosen)
