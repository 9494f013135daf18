"""The least and the greatest value that each node of a kernel can take, lane by lane."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmdh_compile.network.expression import Expr, Op

# [2, lanes]: the lower ends, then the upper ends.
Interval = NDArray[Any]


class NotRepresentableError(Exception):
    """The message completes "the model has no fixed-point form:"."""


def intervals(
    kernel: Expr, inputs: Interval, params: NDArray[Any], ops: Mapping[Op, Callable[..., Any]]
) -> dict[Expr, Interval]:
    """`inputs` is [2, lanes, inputs] and `params` [lanes, parameters]. Operands come before what uses them.

    Every operation is monotonic in each operand, so its extremes lie at the corners. A condition has no interval.
    """
    found: dict[Expr, Interval] = {}
    for node in dict.fromkeys(kernel.walk()):
        if node.op == "input":
            found[node] = inputs[:, :, node.index]
        elif not node.args:
            value = params[:, node.index] if node.op == "param" else node.value
            found[node] = np.full((2, len(params)), value, params.dtype)
        elif node.op == "select":
            found[node] = hull(np.concatenate([found[branch] for branch in node.args[1:]]))
        elif node.op not in ("less", "equal", "missing"):
            operands = [found[arg] for arg in node.args]
            if node.op == "div" and ((operands[1][0] <= 0) & (operands[1][1] >= 0)).any():
                raise NotRepresentableError("one of its divisors can come too near to zero")
            if node.op == "log" and (operands[0] <= 0).any():
                raise NotRepresentableError("it takes the logarithm of a value that can come too near to zero")
            found[node] = hull(np.array([ops[node.op](*corner) for corner in product(*operands)]))
    return found


def hull(values: NDArray[Any]) -> Interval:
    return np.array([values.min(axis=0), values.max(axis=0)])
