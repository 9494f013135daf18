"""Keep out neurons on whose values the targets could not agree.

Arithmetic gives the same bits everywhere, but each engine has its own exp and log, which differ in the last bit.
Later neurons live on the small differences between near copies, and layer after layer could magnify that bit a
billionfold. So every node carries a bound on its doubt, in units of the last bit of a number near 1.
"""

from functools import cache

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.derivatives import derivative
from gmdh_compile.network.expression import Expr, evaluate, input_at, param_at
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.training.classic.neurons import Neurons
from gmdh_compile.training.classic.shapes import SHAPES

# This many last bits stay within the 1e-12 of the target's spread to which the targets must agree.
MAX_DOUBT = 3000.0
# Slopes are taken at this many points along each of one, two or three inputs.
GRID_POINTS = {1: 1025, 2: 5, 3: 2}


def doubts(neurons: Neurons, bounds: Floats, of_pool: Floats) -> Floats:
    """For neurons that read a pool with these bounds and doubts."""
    found = np.zeros(len(neurons))
    for function, lanes in neurons.by_function:
        grid, slopes, terms, is_exact = _parts(function)
        inputs = neurons.inputs[lanes, : len(slopes)].T
        inherits = of_pool[inputs].any(axis=0)
        if is_exact and not inherits.any():
            continue
        low, high = bounds.T[:, inputs, None]
        points, params = low + (high - low) * grid[:, None], neurons.params[-1, lanes].T[:, :, None]
        inherited = sum(
            abs(evaluate(s, points, params)) * of_pool[k, None] for s, k in zip(slopes, inputs, strict=True)
        )
        own = sum(abs(evaluate(term, points, params)) for term in terms)
        found[lanes] = np.max(inherited + own, axis=1) * (inherits | (not is_exact))
    return found


@cache
def _parts(function: str) -> tuple[Floats, list[Expr], list[Expr], bool]:
    """Points in the unit cube [inputs, points], the slope by each input, the terms that are added, and exactness."""
    formula = FUNCTIONS[function]
    axes = [np.linspace(0, 1, GRID_POINTS[formula.n_inputs])] * formula.n_inputs
    coefficients = map(param_at, range(2 if function in SHAPES else formula.n_params))
    return (
        np.reshape(np.meshgrid(*axes), (formula.n_inputs, -1)),
        [derivative(formula.expr, input_at(k)) for k in range(formula.n_inputs)],
        [p * derivative(formula.expr, p) for p in coefficients],
        not any(node.op in ("exp", "log") for node in formula.expr.walk()),
    )
