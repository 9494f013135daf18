"""Run a program in NumPy. This is `predict`, and the reference that every target must match.

A row's answer never depends on its batch: every path does the same operations in the same order, with no BLAS.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler.program import Lookup, Map, Program, Sum
from gmdh_compile.compiler.statements import lookup_tables, statements, variable
from gmdh_compile.network.columns import CategoryColumn
from gmdh_compile.network.expression import evaluate

# Small enough that a layer's temporaries stay in cache.
CHUNK_ROWS = 2048
# NumPy's fixed cost for one step is that of about this many operands in plain Python.
OPERANDS_PER_STEP = 150
# NumPy copies broadcast operands through its buffer when rows are shorter than that, which triples their cost.
BUFFER_SIZE = 128

RowFunction = Callable[..., tuple[float, ...]]
_row_functions: WeakKeyDictionary[Program, RowFunction] = WeakKeyDictionary()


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
    if 0 < rows * program.n_operands < OPERANDS_PER_STEP * len(program.steps):
        answers = np.array(list(map(_row_function(program), *x.tolist())))
        return Scores(answers[:, :-1], answers[:, -1].astype(np.int64))
    scores = Scores(np.empty((rows, len(program.outputs))), np.empty(rows, np.int64))
    for start in range(0, rows, CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        slots = _fill_slots(program, x[:, chunk])
        scores.values[chunk] = slots[list(program.outputs)].T
        scores.unfamiliar[chunk] = slots[program.unfamiliar]
        # Freed first, the same memory serves the next chunk.
        del slots
    return scores


def _fill_slots(program: Program, x: Floats) -> Floats:
    """Every slot's values [slots, rows]."""
    slots = np.empty((program.n_slots, x.shape[1]))
    slots[: len(x)] = x
    # Leaving errstate restores this thread's buffer size.
    with np.errstate():
        np.setbufsize(BUFFER_SIZE)
        for step in program.steps:
            out = slots[step.start : step.start + step.lanes]
            if isinstance(step, Map):
                out[:] = evaluate(step.kernel, slots.take(step.inputs.T, axis=0), step.params.T[:, :, None])
            elif isinstance(step, Lookup):
                step.table.take(slots[step.input].astype(np.intp), out=out[0])
            else:
                _add_in_order(step, slots, out)
    return slots


def _add_in_order(step: Sum, slots: Floats, out: Floats) -> None:
    first, terms = int(step.inputs[0]) if len(step.inputs) else 0, len(step.inputs)
    consecutive = np.array_equal(step.inputs, np.arange(first, first + terms))
    values = slots[first : first + terms] if consecutive else slots.take(step.inputs, axis=0)
    for total, weights in zip(out, step.weights, strict=True):
        products = values * weights[:, None]
        # A reduction adds one row to the next, unless there is only one column: that it adds pairwise.
        total[:] = products.cumsum(axis=0)[-1] if terms and len(total) == 1 else products.sum(axis=0)


def _row_function(program: Program) -> RowFunction:
    """The program as a Python function from one row's values to its outputs and then its unfamiliar count."""
    if program not in _row_functions:
        arguments = [variable(slot) for slot in range(len(program.columns))]
        codes = [name for name, c in zip(arguments, program.columns, strict=True) if isinstance(c, CategoryColumn)]
        lines = [
            f"def score({', '.join(arguments)}):",
            *(f"{name} = int({name})" for name in codes),
            *statements(program),
            f"return {', '.join(map(variable, (*program.outputs, program.unfamiliar)))}",
        ]
        # NumPy's exp and log may differ from the math module's in the last digit.
        names: dict[str, Any] = {"exp": lambda v: float(np.exp(v)), "log": lambda v: float(np.log(v))}
        names |= lookup_tables(program)
        # The source holds only numbers and names of our own: none of the user's text.
        exec("\n    ".join(lines), names)
        _row_functions[program] = names["score"]
    return _row_functions[program]
