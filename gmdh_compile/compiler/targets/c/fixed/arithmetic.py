"""The integer operations of templates/c/fixed.c.j2, bit for bit, in NumPy.

An integer program has a floating-point program's form, but `mul` and `div` take a shift as a third operand, and `exp`
and `log` are to base 2 with LOG_BITS after the point. Every operation is monotonic in each operand.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.compiler.program import Lookup, Map, Program
from gmdh_compile.network.expression import NUMPY_OPS, Expr, Op

LARGEST = 2**31 - 1
MISSING = -(2**31)
# Values are planned to need this many bits, which leaves one for rounding.
BITS = 30
LOG_BITS = 24
# The furthest that a 64-bit product can be shifted down, and a 32-bit numerator up.
MAX_PRODUCT_SHIFT, MAX_QUOTIENT_SHIFT = 62, 31
# Taylor's series for 2^x on [0, 1), highest power first. Its terms are all positive, which keeps it monotonic.
EXP2_TERMS = [int(math.log(2) ** k / math.factorial(k) * 2**BITS) for k in reversed(range(10))]


def rounded(value: Ints, shift: Ints | int) -> Ints:
    return np.asarray((value + (np.int64(1) << shift >> 1)) >> shift)


def _multiply(a: Ints, b: Ints, shift: Ints) -> Ints:
    return rounded(a * b, shift)


def _divide(a: Ints, b: Ints, shift: Ints) -> Ints:
    return np.asarray(np.sign(a) * np.sign(b) * np.minimum((abs(a) << shift) // abs(b), LARGEST))


def _exp2(a: Ints) -> Ints:
    whole, fraction = a >> LOG_BITS, a & (2**LOG_BITS - 1)
    power = np.zeros_like(a)
    for term in EXP2_TERMS:
        power = (power * fraction >> LOG_BITS) + term
    return np.where(whole > BITS, LARGEST, power >> np.clip(BITS - whole, 0, 31))


def _log2(a: Ints) -> Ints:
    result = np.frexp(a)[1].astype(np.int64) - 1
    a = a << (BITS - result)
    for _ in range(LOG_BITS):
        a = a * a >> BITS
        bit = a >> (BITS + 1)
        result, a = 2 * result + bit, a >> bit
    return np.asarray(result)


INTEGER_OPS: dict[Op, Callable[..., Any]] = NUMPY_OPS | {
    "mul": _multiply,
    "div": _divide,
    "exp": _exp2,
    "log": _log2,
    "missing": lambda a: a == MISSING,
}


def run(program: Program, x: Ints) -> Ints:
    """Every slot's values [slots, rows]."""
    slots = np.empty((program.n_slots, x.shape[1]), np.int64)
    slots[: len(x)] = x
    for step in program.steps:
        out = slots[step.start : step.start + step.lanes]
        if isinstance(step, Map):
            out[:] = _evaluate(step.kernel, slots[step.inputs.T], step.params.T[:, :, None].astype(np.int64))
        elif isinstance(step, Lookup):
            out[0] = step.table[slots[step.input]]
        else:
            out[:] = rounded(step.weights.astype(np.int64) @ slots[step.inputs], BITS)
    return slots


def _evaluate(node: Expr, inputs: Ints, params: Ints) -> Any:
    if node.op == "const":
        return np.int64(node.value)
    if not node.args:
        return (inputs if node.op == "input" else params)[node.index]
    return INTEGER_OPS[node.op](*(_evaluate(arg, inputs, params) for arg in node.args))
