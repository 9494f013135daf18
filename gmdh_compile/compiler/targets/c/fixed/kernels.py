"""One kernel in integers. Each node holds its value times 2^exponent, with an exponent for each lane."""

import math

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler.program import Map
from gmdh_compile.compiler.targets.c.fixed.arithmetic import (
    BITS,
    LARGEST,
    LOG_BITS,
    MAX_PRODUCT_SHIFT,
    MAX_QUOTIENT_SHIFT,
)
from gmdh_compile.compiler.targets.c.fixed.intervals import Interval, NotRepresentableError, intervals
from gmdh_compile.network.expression import (
    NUMPY_OPS,
    ONE,
    ZERO,
    Expr,
    clamp,
    const,
    exp,
    less,
    maximum,
    param_at,
    select,
)

TOO_WIDE = "its values can span more than 32 bits hold, as in a polynomial that extrapolates"
# exp() of this is below the last bit of anything that it is added to.
NEGLIGIBLE_POWER = -30.0


def room(magnitude: Floats) -> Ints:
    """The greatest exponent at which values up to this size fit."""
    if not np.isfinite(magnitude).all():
        raise NotRepresentableError(TOO_WIDE)
    return np.asarray(BITS - np.frexp(np.maximum(magnitude, 1e-300))[1], np.int64)


def _rewritten(node: Expr) -> Expr:
    """The same function, in a form that suits integers."""
    if not node.args:
        return node
    if node.op == "div" and node.args[1].op == "add" and node.args[1].args[0] == ONE:
        power = node.args[1].args[1]
        if power.op == "exp":
            # 1 / (1 + exp(z)) is symmetric, and on the side where z is negative exp(z) is small.
            z = _rewritten(power.args[0])
            upper = 1 / (1 + _rewritten(exp(clamp(0 - maximum(z, 0 - z), NEGLIGIBLE_POWER, 0))))
            return _rewritten(node.args[0]) * select(less(z, 0), upper, 1 - upper)
    args = tuple(map(_rewritten, node.args))
    # From here on, `exp` is to base 2.
    return Expr("exp", (args[0] * math.log2(math.e),)) if node.op == "exp" else Expr(node.op, args)


class IntegerKernel:
    """Gives each node as many bits as its interval allows, and then only as many as its user can take."""

    def __init__(self, step: Map, inputs: Interval, exponents: Ints) -> None:
        """`inputs` [2, lanes, inputs] is in real numbers, and `exponents` [lanes, inputs] says how they are held."""
        self._step, self._exponents, self._root = step, exponents, _rewritten(step.kernel)
        with np.errstate(all="ignore"):
            self._intervals = intervals(self._root, inputs, step.params, NUMPY_OPS | {"exp": np.exp2})
        if self._root.op == "clamp" and self._root.args[0].op == "div":
            # Division saturates, so it needs no room for what the clamp would cut off.
            self._intervals[self._root.args[0]] = self._intervals[self._root]
        self._params: dict[tuple[Expr, tuple[float, ...]], int] = {}
        self.finest = self._finest(self._root)

    def build(self, exponent: Ints) -> Map:
        kernel = self._at(self._root, exponent)
        params = np.array([values for _, values in self._params]).reshape(-1, self._step.lanes).T
        return Map(self._step.start, kernel, self._step.inputs, params)

    def _finest(self, node: Expr) -> Ints:
        if node.op == "input":
            return self._exponents[:, node.index]
        operands = [self._finest(arg) for arg in (node.args[1:] if node.op == "select" else node.args)]
        if node.op in ("select", "clamp", "max", "less", "equal", "missing"):
            return np.asarray(np.min(operands, axis=0))
        limit = room(abs(self._intervals[node]).max(axis=0))
        if node.op in ("add", "sub"):
            return np.asarray(np.min([limit, *operands], axis=0))
        if node.op == "mul":
            return np.asarray(np.minimum(limit, operands[0] + operands[1]))
        if node.op == "div":
            return np.asarray(np.minimum(limit, operands[0] - operands[1] + MAX_QUOTIENT_SHIFT))
        return np.minimum(limit, BITS) if node.op == "log" else limit

    def _at(self, node: Expr, exponent: Ints) -> Expr:
        if node == ZERO:
            return node
        if node.op in ("const", "param"):
            return self._param(node, np.ldexp(self._intervals[node][0], exponent))
        if node.op == "input":
            held = self._finest(node)
            return node if (held == exponent).all() else self._multiply(node, node, ONE, held - exponent)
        if node.op == "select":
            condition, *branches = node.args
            test = self._at(condition, self._finest(condition))
            return Expr("select", (test, *(self._at(branch, exponent) for branch in branches)))
        if node.op not in ("mul", "div", "exp", "log"):
            return Expr(node.op, tuple(self._at(arg, exponent) for arg in node.args))
        a, b = node.args[0], node.args[-1]
        first, second = self._finest(a), self._finest(b)
        if node.op == "mul":
            return self._multiply(node, self._at(a, first), self._at(b, second), first + second - exponent)
        if node.op == "div":
            first = np.minimum(first, exponent + second)
            return Expr("div", (self._at(a, first), self._at(b, second), self._shift(node, exponent + second - first)))
        if node.op == "exp":
            power = self._at(a, np.full_like(exponent, LOG_BITS))
            return Expr("exp", (Expr("add", (power, self._param(node, np.ldexp(exponent, LOG_BITS)))),))
        log2 = Expr("sub", (Expr("log", (self._at(a, first),)), self._param(node, np.ldexp(first, LOG_BITS))))
        return self._multiply(node, log2, const(round(math.log(2) * 2**BITS)), LOG_BITS + BITS - exponent)

    def _multiply(self, origin: Expr, a: Expr, b: Expr, shift: Ints) -> Expr:
        return Expr("mul", (a, b, self._shift(origin, np.minimum(shift, MAX_PRODUCT_SHIFT))))

    def _shift(self, origin: Expr, shift: Ints) -> Expr:
        if (shift < 0).any():
            raise NotRepresentableError(TOO_WIDE)
        # Under an origin that no value has, since shifts go in a table of their own.
        return self._param(Expr("mul", (origin,)), shift.astype(float))

    def _param(self, origin: Expr, values: Floats) -> Expr:
        """A repeated subexpression gets the same parameters, and so stays recognisable."""
        values = np.rint(values)
        if (abs(values) > LARGEST).any():
            raise NotRepresentableError(TOO_WIDE)
        return param_at(self._params.setdefault((origin, tuple(values.tolist())), len(self._params)))
