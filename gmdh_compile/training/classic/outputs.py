"""Compiled loops over a layer's outputs: computing them from the formulas, and measuring them."""

import math
from collections.abc import Callable
from functools import cache
from inspect import getmembers, isfunction
from typing import Any

from numba.extending import overload, register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.network import expression, functions
from gmdh_compile.training.kernels import kernel

# The formulas are plain Python, so Numba compiles the very same functions once it knows what they call.
_ON_NUMBERS: dict[Callable[..., Any], Callable[..., float]] = {
    expression.exp: lambda x: math.exp(x),
    expression.log: lambda x: math.log(x),
    expression.clamp: lambda x, low, high: min(max(x, low), high),
}
for _operation, _on_numbers in _ON_NUMBERS.items():
    overload(_operation, strict=False)(lambda *_, _on_numbers=_on_numbers: _on_numbers)
for _, _function in getmembers(functions, lambda f: isfunction(f) and f.__module__ == functions.__name__):
    register_jitable(error_model="numpy")(_function)


@cache
def output_loop(name: str) -> Callable[[Floats, Ints, Ints, Floats, Floats], None]:
    """Fills the given lanes of `out` with one function of the rows of `source`."""
    formula, function = functions.FUNCTIONS[name], getattr(functions, name)
    n_inputs, n_params = formula.n_inputs, formula.n_params

    @kernel(variant=formula)
    def fill(source: Floats, lanes: Ints, inputs: Ints, params: Floats, out: Floats) -> None:
        for lane in lanes:
            a, b, c = source[inputs[lane, 0]], source[inputs[lane, 1]], source[inputs[lane, 2]]
            own, values = to_fixed_tuple(params[lane], n_params), out[lane]
            for row in range(len(values)):
                values[row] = function(*(a[row], b[row], c[row])[:n_inputs], *own)

    return fill


@kernel(reorder=True)
def add_squared_errors(values: Floats, response: Floats, weight: Floats, start: int, stop: int, out: Floats) -> None:
    """For as many of the first rows of `values` as `out` has places."""
    y, w = response[start:stop], weight[start:stop]
    for lane in range(len(out)):
        predicted, total = values[lane, start:stop], 0.0
        for row in range(len(y)):
            total += w[row] * (predicted[row] - y[row]) * (predicted[row] - y[row])
        out[lane] += total


@kernel()
def widen(low: Floats, high: Floats, values: Floats) -> None:
    """Make the ranges include the first rows of `values`."""
    for lane in range(len(low)):
        # Comparing a run with the range vectorises, which finding its extremes does not. Few runs reach outside.
        for start in range(0, values.shape[1], 128):
            run, least, most, outside = values[lane, start : start + 128], low[lane], high[lane], False
            for row in range(len(run)):
                outside |= (run[row] < least) | (run[row] > most)
            if outside:
                for value in run:
                    least, most = min(least, value), max(most, value)
                low[lane], high[lane] = least, most
