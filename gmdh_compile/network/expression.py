"""The one expression type from which evaluation, derivatives, equations and every target come."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gmdh_compile.arrays import Floats

Op = Literal[
    "const", "input", "param",
    "add", "sub", "mul", "div", "exp", "log", "max", "clamp",
    "less", "equal", "missing", "select",
]  # fmt: skip


@dataclass(frozen=True)
class Expr:
    """A node of a formula. `value` is a constant's number, or the position of an input or parameter.

    `less`, `equal` and `missing` appear only as the condition of a `select`. Engines disagree about missing
    values, so a formula that can meet one asks `missing` before it does anything else with it.
    """

    op: Op
    args: tuple[Expr, ...] = ()
    value: float = 0.0

    def __add__(self, other: Operand) -> Expr:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Expr:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> Expr:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> Expr:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> Expr:
        return apply("div", other, self)

    @property
    def index(self) -> int:
        return int(self.value)

    def walk(self) -> Iterator[Expr]:
        """Every node, arguments before the operation that uses them."""
        for arg in self.args:
            yield from arg.walk()
        yield self


Operand = Expr | float


def const(value: float) -> Expr:
    return Expr("const", value=float(value))


def input_at(index: int) -> Expr:
    return Expr("input", value=index)


def param_at(index: int) -> Expr:
    return Expr("param", value=index)


ZERO, ONE = const(0), const(1)


def apply(op: Op, *operands: Operand) -> Expr:
    """Build a node, leaving out zero terms and unit factors. On finite values that changes no result."""
    args = tuple(x if isinstance(x, Expr) else const(x) for x in operands)
    if op == "select" and args[1] == args[2]:
        return args[1]
    if (op == "mul" and ZERO in args) or (op == "div" and args[0] == ZERO):
        return ZERO
    if (op, args[-1]) in (("add", ZERO), ("sub", ZERO), ("mul", ONE), ("div", ONE)):
        return args[0]
    if (op, args[0]) in (("add", ZERO), ("mul", ONE)):
        return args[1]
    if all(arg.op == "const" for arg in args) and op not in ("less", "equal", "missing"):
        return const(NUMPY_OPS[op](*(arg.value for arg in args)))
    return Expr(op, args)


def exp(x: Operand) -> Expr:
    return apply("exp", x)


def log(x: Operand) -> Expr:
    return apply("log", x)


def maximum(x: Operand, y: Operand) -> Expr:
    return apply("max", x, y)


def clamp(x: Operand, low: Operand, high: Operand) -> Expr:
    return apply("clamp", x, low, high)


def less(x: Operand, y: Operand) -> Expr:
    return apply("less", x, y)


def equal(x: Operand, y: Operand) -> Expr:
    return apply("equal", x, y)


def is_missing(x: Expr) -> Expr:
    return apply("missing", x)


def select(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    return apply("select", condition, then, otherwise)


def substitute(expr: Expr, leaves: Mapping[Expr, Expr]) -> Expr:
    """Replace leaves, and fold whatever that makes trivial."""
    if not expr.args:
        return leaves.get(expr, expr)
    return apply(expr.op, *(substitute(arg, leaves) for arg in expr.args))


def bind(expr: Expr, params: Sequence[float] | Floats) -> Expr:
    """The expression with numbers in place of its parameters."""
    return substitute(expr, {param_at(k): const(value) for k, value in enumerate(params)})


NUMPY_OPS: dict[Op, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "exp": np.exp,
    "log": np.log,
    "max": np.maximum,
    "clamp": np.clip,
    "less": np.less,
    "equal": np.equal,
    "missing": np.isnan,
    "select": np.where,
}
_IN_PLACE = NUMPY_OPS.keys() - {"less", "equal", "missing", "select"}


def evaluate(expr: Expr, inputs: Sequence[Floats] | Floats, params: Sequence[float | Floats] | Floats) -> Floats:
    """The expression's value in NumPy. Inputs and parameters broadcast against one another, and are left unchanged."""
    return np.asarray(_value(expr, inputs, params))


def _value(node: Expr, inputs: Any, params: Any) -> Any:
    if not node.args:
        return node.value if node.op == "const" else (inputs if node.op == "input" else params)[int(node.value)]
    values = [_value(arg, inputs, params) for arg in node.args]
    if node.op in _IN_PLACE:
        # Overwriting an intermediate result keeps a long formula within two or three arrays, and so in cache.
        for arg, value in zip(node.args, values, strict=True):
            if arg.args and _can_hold(value, values):
                return NUMPY_OPS[node.op](*values, out=value)
    return NUMPY_OPS[node.op](*values)


def _can_hold(array: Any, operands: list[Any]) -> bool:
    # Below this size the check costs more than a new array.
    if array.size < 2048 or array.dtype.kind != "f":
        return False
    return bool(np.broadcast(*operands).shape == array.shape and np.result_type(*operands) == array.dtype)
