"""A program's steps as Python statements over floats. Slot 7 is the variable `v7`."""

from collections.abc import Iterator

from gmdh_compile.compiler.program import Lookup, Map, Program, Step
from gmdh_compile.network.expression import Expr, Op, const, input_at

CONDITIONAL, COMPARISON, SUM, PRODUCT, ATOM = range(5)
INFIX: dict[Op, tuple[str, int]] = {
    "add": ("+", SUM),
    "sub": ("-", SUM),
    "mul": ("*", PRODUCT),
    "div": ("/", PRODUCT),
    "less": ("<", COMPARISON),
    "equal": ("==", COMPARISON),
}
TERMS_PER_LINE = 3


def variable(slot: int) -> str:
    return f"v{slot}"


def lookup_tables(program: Program) -> dict[str, tuple[float, ...]]:
    """The globals that the statements read, besides `exp` and `log`. A category's variable holds an int."""
    return {_table_name(step): tuple(step.table.tolist()) for step in program.steps if isinstance(step, Lookup)}


def _table_name(step: Lookup) -> str:
    return f"_TABLE_{step.start}"


def statements(program: Program) -> Iterator[str]:
    for step in program.steps:
        if step.start in program.headings:
            yield from ("", f"# {program.headings[step.start]}")
        yield from _step_statements(step)


def _step_statements(step: Step) -> Iterator[str]:
    if isinstance(step, Lookup):
        yield f"{variable(step.start)} = {_table_name(step)}[{variable(step.input)}]"
    elif isinstance(step, Map):
        for slot, expr in enumerate(step.unrolled(), step.start):
            yield from _Assignment(slot, expr).lines
    else:
        for slot, weights in enumerate(step.weights.tolist(), step.start):
            terms = [weight * input_at(k) for weight, k in zip(weights, step.inputs.tolist(), strict=True) if weight]
            for first in range(0, len(terms) or 1, TERMS_PER_LINE):
                total = sum(terms[first : first + TERMS_PER_LINE], input_at(slot) if first else const(0))
                yield from _Assignment(slot, total).lines


class _Assignment:
    """The lines that give one slot its value. A clamp reads its operand twice, so that gets a line of its own."""

    def __init__(self, slot: int, expr: Expr) -> None:
        self._name = variable(slot)
        self.lines: list[str] = []
        self.lines.append(f"{self._name} = {self._text(expr, CONDITIONAL)}")

    def _text(self, expr: Expr, context: int) -> str:
        text, binding = self._with_binding(expr)
        return f"({text})" if binding < context else text

    def _named(self, expr: Expr) -> str:
        text = self._text(expr, CONDITIONAL)
        if not expr.args:
            return text
        name = f"t{len(self.lines)}" if self.lines else self._name
        self.lines.append(f"{name} = {text}")
        return name

    def _with_binding(self, expr: Expr) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op == "const":
            return repr(expr.value), ATOM
        if op == "input":
            return variable(expr.index), ATOM
        if op in INFIX:
            left, right = args
            if op in ("add", "sub") and (negated := _without_minus(right)):
                op, right = "sub" if op == "add" else "add", negated
            symbol, binding = INFIX[op]
            return f"{self._text(left, binding)} {symbol} {self._text(right, binding + 1)}", binding
        if op == "missing":
            return "{0} != {0}".format(self._named(args[0])), COMPARISON
        if op == "clamp":
            # Several times faster than min() and max().
            value, low, high = map(self._named, args)
            return f"{low} if {value} < {low} else {high} if {value} > {high} else {value}", CONDITIONAL
        if op == "select":
            condition, then = (self._text(arg, COMPARISON) for arg in args[:2])
            return f"{then} if {condition} else {self._text(args[2], CONDITIONAL)}", CONDITIONAL
        return f"{op}({', '.join(self._text(arg, CONDITIONAL) for arg in args)})", ATOM


def _without_minus(expr: Expr) -> Expr | None:
    """The negation of a term that would be printed with a leading minus sign. Negation never rounds."""
    if expr.op == "const" and expr.value < 0:
        return const(-expr.value)
    if expr.op in ("mul", "div") and (first := _without_minus(expr.args[0])):
        return Expr(expr.op, (first, expr.args[1]))
    return None
