"""Compiled loops over a layer's outputs: computing them from the formulas, and measuring them."""

import math
from collections.abc import Callable
from functools import cache
from inspect import getmembers, isfunction
from typing import Any

from numba.extending import overload, register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network import encodings, expression, functions
from gmdh_compile.training.kernels import kernel

RUN_ROWS = 128

# The formulas are plain Python, so Numba compiles the very same functions once it knows what they call.
_ON_NUMBERS: dict[Callable[..., Any], Callable[..., float]] = {
    expression.exp: lambda x: math.exp(x),
    expression.log: lambda x: math.log(x),
    expression.clamp: lambda x, low, high: min(max(x, low), high),
    expression.is_missing: lambda x: math.isnan(x),
    expression.equal: lambda x, y: x == y,
    expression.select: lambda condition, then, otherwise: then if condition else otherwise,
}
for _operation, _on_numbers in _ON_NUMBERS.items():
    overload(_operation, strict=False)(lambda *_, _on_numbers=_on_numbers: _on_numbers)
_FORMULAS = {
    name: register_jitable(error_model="numpy")(function)
    for module in (functions, encodings)
    for name, function in getmembers(module, isfunction)
    if function.__module__ == module.__name__
}


@cache
def output_loop(name: str) -> Callable[[Floats, Ints, Ints, Floats, Floats], None]:
    """Fills the given lanes of `out` with a neuron function or an encoding of the rows of `source`."""
    formula, function = (functions.FUNCTIONS | encodings.ENCODINGS)[name], _FORMULAS[name]
    n_inputs, n_params = formula.n_inputs, formula.n_params

    @kernel(variant=formula)
    def fill(source: Floats, lanes: Ints, inputs: Ints, params: Floats, out: Floats) -> None:
        for lane in lanes:
            a, b, c = source[inputs[lane, 0]], source[inputs[lane, 1]], source[inputs[lane, 2]]
            own, values = to_fixed_tuple(params[lane], n_params), out[lane]
            for row in range(len(values)):
                values[row] = function(*(a[row], b[row], c[row])[:n_inputs], *own)

    return fill


@kernel()
def reorder(values: Floats, lanes: Ints, order: Ints, spare: Floats) -> None:
    for lane in lanes:
        for row in range(len(order)):
            spare[row] = values[lane, order[row]]
        for row in range(len(order)):
            values[lane, row] = spare[row]


@kernel(reorder=True)
def measure(values: Floats, y: Floats, weight: Floats, edges: Ints, errors: Floats, low: Floats, high: Floats) -> None:
    """For the first rows of `values`: add the squared errors between each two edges, and widen the ranges."""
    for lane in range(len(low)):
        for side in range(len(errors)):
            for first in range(edges[side], edges[side + 1], RUN_ROWS):
                rows = slice(first, min(first + RUN_ROWS, edges[side + 1]))
                run, actual, w = values[lane, rows], y[rows], weight[rows]
                total, least, most, outside = 0.0, low[lane], high[lane], False
                for row in range(len(run)):
                    total += w[row] * (run[row] - actual[row]) * (run[row] - actual[row])
                    outside |= (run[row] < least) | (run[row] > most)
                errors[side, lane] += total
                # Comparing a run with the range vectorises, which finding its extremes does not.
                if outside:
                    for value in run:
                        least, most = min(least, value), max(most, value)
                    low[lane], high[lane] = least, most
