"""A program in integers, with a proof that nothing in it can overflow, whatever the inputs."""

from dataclasses import replace

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.compiler.program import Lookup, Map, Program, Step, Sum
from gmdh_compile.compiler.targets.c.fixed.arithmetic import BITS, INTEGER_OPS, LARGEST, MISSING, rounded
from gmdh_compile.compiler.targets.c.fixed.intervals import Interval, NotRepresentableError, hull, intervals
from gmdh_compile.compiler.targets.c.fixed.kernels import TOO_WIDE, IntegerKernel, room
from gmdh_compile.network.columns import ClassTarget, NumberColumn
from gmdh_compile.network.expression import clamp, input_at, param_at


def to_integers(program: Program, output_scale: float) -> Program:
    """`program` must read its columns as whole numbers already."""
    results = np.array([*program.outputs, program.unfamiliar])
    scales = np.array([output_scale] * len(program.outputs) + [1.0])
    last = Map(program.n_slots, input_at(0) * param_at(0), results[:, None], scales[:, None])
    n_slots = last.start + last.lanes

    # Each slot holds its value times 2^exponent, and what it holds is proven to lie in its interval.
    exponents, held = np.zeros(n_slots, np.int64), np.zeros((2, n_slots), np.int64)
    for slot, column in enumerate(program.columns):
        held[:, slot] = (MISSING, LARGEST) if isinstance(column, NumberColumn) else (0, column.unseen_code)
    steps: list[Step] = []
    for step in (*program.steps, last):
        lanes = slice(step.start, step.start + step.lanes)
        if isinstance(step, Lookup):
            exponents[lanes] = room(abs(step.table).max())
            steps.append(replace(step, table=np.rint(np.ldexp(step.table, exponents[lanes]))))
        elif isinstance(step, Sum):
            step, exponents[lanes] = _sum(step, held[:, step.inputs], exponents[step.inputs])
            steps.append(step)
        else:
            if isinstance(program.target, ClassTarget) and step.start in program.outputs:
                step = replace(step, kernel=clamp(step.kernel, 0, 1))
            inputs = exponents[step.inputs]
            kernel = IntegerKernel(step, np.ldexp(held[:, step.inputs], -inputs), inputs)
            exponents[lanes] = 0 if step is last else kernel.finest
            steps.append(kernel.build(exponents[lanes]))
        held[:, lanes] = _proven(steps[-1], held)
    return replace(
        program,
        steps=tuple(steps),
        outputs=tuple(range(last.start, n_slots - 1)),
        unfamiliar=n_slots - 1,
        headings=program.headings | {last.start: "Scale the answer as the header states"},
    )


def _sum(step: Sum, held: Interval, exponents: Ints) -> tuple[Sum, Ints]:
    """The products share one exponent, so that they add up in 64 bits and are rounded once."""
    total = room(abs(step.weights) @ np.ldexp(abs(held).max(axis=0), -exponents))
    weights = room(abs(step.weights)) + exponents - BITS
    result = np.column_stack([total, weights]).min(axis=1)
    return replace(step, weights=np.rint(np.ldexp(step.weights, result[:, None] + BITS - exponents))), result


def _proven(step: Step, held: Interval) -> Interval:
    """The interval of each lane, in the very arithmetic that C will do, rounding included."""
    if isinstance(step, Lookup):
        return hull(step.table[:, None])
    if isinstance(step, Sum):
        ends = step.weights.astype(np.int64) * held[:, None, step.inputs]
        fits = (abs(ends).max(axis=0).sum(axis=1, dtype=float) < 2.0**62).all()
        nodes = [rounded(hull(ends).sum(axis=2), BITS)]
    else:
        fits = True
        nodes = list(intervals(step.kernel, held[:, step.inputs], step.params.astype(np.int64), INTEGER_OPS).values())
    if not fits or any(ends[0].min() < MISSING or ends[1].max() > LARGEST for ends in nodes):
        raise NotRepresentableError(TOO_WIDE)
    return nodes[-1]
