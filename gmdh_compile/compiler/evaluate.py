"""Run a program in NumPy. This is `predict`, and the reference that every target must match."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler.program import Lookup, Map, Program
from gmdh_compile.network.expression import evaluate

# Small enough that a layer's temporaries stay in cache.
CHUNK_ROWS = 2048


@dataclass(frozen=True)
class Scores:
    values: Floats  # [rows, outputs]: the number, or the probabilities
    unfamiliar: Ints

    @property
    def classes(self) -> Ints:
        return np.asarray(self.values.argmax(axis=1))


def run(program: Program, x: Floats) -> Scores:
    """Score column values [columns, rows]."""
    rows = x.shape[1]
    scores = Scores(np.empty((rows, len(program.outputs))), np.empty(rows, np.int64))
    for start in range(0, rows, CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        slots = fill_slots(program, x[:, chunk])
        scores.values[chunk] = slots[list(program.outputs)].T
        scores.unfamiliar[chunk] = slots[program.unfamiliar]
    return scores


def fill_slots(program: Program, x: Floats) -> Floats:
    """Every slot's values [slots, rows]."""
    slots = np.empty((program.n_slots, x.shape[1]))
    slots[: len(x)] = x
    for step in program.steps:
        out = slots[step.start : step.start + step.lanes]
        if isinstance(step, Map):
            out[:] = evaluate(step.kernel, slots[step.inputs.T], step.params.T[:, :, None])
        elif isinstance(step, Lookup):
            np.take(step.table, slots[step.input].astype(np.intp), out=out[0])
        else:
            np.einsum("lt,tr->lr", step.weights, slots[step.inputs], out=out)
    return slots
