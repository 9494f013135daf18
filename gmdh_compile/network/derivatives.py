"""Derivatives of formulas, as formulas."""

from gmdh_compile.network.expression import ONE, ZERO, Expr, less, select


def derivative(expr: Expr, leaf: Expr) -> Expr:
    """With respect to one input or parameter."""
    if not expr.args:
        return ONE if expr == leaf else ZERO
    if expr.op == "select":
        condition, then, otherwise = expr.args
        return select(condition, derivative(then, leaf), derivative(otherwise, leaf))
    x, *others = expr.args
    dx, *slopes = (derivative(arg, leaf) for arg in expr.args)
    match expr.op:
        case "add":
            return dx + slopes[0]
        case "sub":
            return dx - slopes[0]
        case "mul":
            return dx * others[0] + x * slopes[0]
        case "div":
            return (dx - expr * slopes[0]) / others[0]
        case "exp":
            return dx * expr
        case "log":
            return dx / x
        case "max":
            return select(less(x, others[0]), slopes[0], dx)
        case "clamp":
            return select(less(x, others[0]), slopes[0], select(less(others[1], x), slopes[1], dx))
    raise ValueError(f"the condition {expr.op} has no derivative")
