"""An expression as the body of a C function."""

from collections import Counter
from collections.abc import Iterator, Mapping

from gmdh_compile.compiler.options import Precision
from gmdh_compile.compiler.targets.c.syntax import number
from gmdh_compile.network.expression import Expr

# `$` stands for the model's prefix. The helpers are in templates/c/.
SHARED_SYNTAX: dict[str, str] = {
    "add": "{} + {}",
    "sub": "{} - {}",
    "max": "$_max({}, {})",
    "clamp": "$_clamp({}, {}, {})",
    "less": "{} < {}",
    "equal": "{} == {}",
    "missing": "{} == $_gap",
    "select": "$_select({}, {}, {})",
}
FLOATING_SYNTAX = SHARED_SYNTAX | {"mul": "{} * {}", "div": "{} / {}"}
SYNTAX: dict[Precision, dict[str, str]] = {
    "float64": FLOATING_SYNTAX | {"exp": "exp({})", "log": "log({})"},
    "float32": FLOATING_SYNTAX | {"exp": "$_exp({})", "log": "$_log({})"},
    "fixed": SHARED_SYNTAX
    | {"mul": "$_multiply({}, {}, {})", "div": "$_divide({}, {}, {})", "exp": "$_exp2({})", "log": "$_log2({})"},
}
BINDING = {"less": 0, "equal": 0, "missing": 0, "add": 1, "sub": 1, "mul": 2, "div": 2}
TIGHTEST = 3


def _uses(expr: Expr, seen: set[Expr]) -> Iterator[Expr]:
    """Each node as often as it is an operand, a shared subtree being entered once."""
    yield expr
    if expr not in seen:
        seen.add(expr)
        for arg in expr.args:
            yield from _uses(arg, seen)


def statements(expr: Expr, leaves: Mapping[Expr, str], precision: Precision, prefix: str) -> list[str]:
    """Set `y[r]` to the expression. `leaves` says where inputs, parameters and any constant kept in a table are."""
    syntax = {op: form.replace("$", prefix) for op, form in SYNTAX[precision].items()}
    uses = Counter(_uses(expr, set()))
    lines: list[str] = []
    variables: dict[Expr, str] = {}

    def write(node: Expr, binding: int = 0) -> str:
        if node in variables:
            return variables[node]
        if not node.args:
            text, infix = leaves.get(node) or number(node.value, precision), False
        elif infix := syntax[node.op].startswith("{"):
            # The right operand keeps its brackets, since floating point is not associative.
            text = syntax[node.op].format(*(write(a, BINDING[node.op] + k) for k, a in enumerate(node.args)))
        else:
            text = syntax[node.op].format(*map(write, node.args))
        if node.op == "input" or (node.args and uses[node] > 1 and BINDING.get(node.op, TIGHTEST)):
            variables[node] = f"x{node.index}" if node.op == "input" else f"t{len(lines)}"
            lines.append(f"const {prefix}_real {variables[node]} = {text};")
            return variables[node]
        return f"({text})" if infix and BINDING[node.op] < binding else text

    result = write(expr)
    return [*lines, f"y[r] = {result};"]
