"""A named Python function over expressions, traced once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from gmdh_compile.network.expression import Expr, input_at, param_at

INPUT_NAMES = ("a", "b", "c")


@dataclass(frozen=True)
class Formula:
    name: str
    n_inputs: int
    n_params: int
    expr: Expr


def trace(function: Callable[..., Expr]) -> Formula:
    """Leading arguments called a, b and c are the formula's inputs; the rest are its parameters."""
    names = inspect.signature(function).parameters
    n_inputs = sum(name in INPUT_NAMES for name in names)
    n_params = len(names) - n_inputs
    expr = function(*map(input_at, range(n_inputs)), *map(param_at, range(n_params)))
    return Formula(function.__name__, n_inputs, n_params, expr)


def by_name(*functions: Callable[..., Expr]) -> dict[str, Formula]:
    return {function.__name__: trace(function) for function in functions}
