"""Expressions and polynomials as text, with no more brackets than their meaning needs."""

from collections import Counter
from collections.abc import Sequence

from gmdh_compile.compiler.targets.equations.notation import Text
from gmdh_compile.network.columns import CategoryColumn, Column, NumericCategories, TextCategories
from gmdh_compile.network.expression import ONE, ZERO, Expr, const
from gmdh_compile.network.polynomial import Polynomial

_SUMS, _PRODUCTS = ("add", "sub"), ("mul", "div")
MEANINGS = {
    "indicator": "column{A} is 1 if the column's value is A, and otherwise 0; column{A|B} accepts either spelling.",
    "missing": "missing(x) is 1 if x is missing, and otherwise 0.",
    "unseen": "unseen(x) is 1 if x is none of the categories seen in training, and otherwise 0.",
    "fill": "fill(x, v) is x, or v if x is missing.",
    "clamp": "clamp(x, low, high) is x, kept between low and high.",
    "if": "if(condition, a, b) is a if the condition holds, and otherwise b.",
}


class Printer:
    """Remembers which signs it has used, so that only those need explaining."""

    def __init__(self, notation: Text) -> None:
        self.notation = notation
        self._used: set[str] = set()

    def legend(self) -> list[str]:
        return [meaning for sign, meaning in MEANINGS.items() if sign in self._used]

    def call(self, function: str, *arguments: str) -> str:
        self._used.add(function)
        return self.notation.call(function, *arguments)

    def indicator(self, column: CategoryColumn, code: int) -> str:
        assert isinstance(column, TextCategories | NumericCategories)
        if code >= len(column.levels):
            return self.call("missing" if code == column.missing_code else "unseen", self.notation.name(column.name))
        self._used.add("indicator")
        level = column.levels[code]
        return self.notation.category(column.name, level if isinstance(level, tuple) else [level])

    def test(self, expr: Expr, column: Column) -> str | None:
        """The short name of an encoding that only asks whether the column is missing, or has some category."""
        if expr.op != "select" or expr.args[1:] != (ONE, ZERO):
            return None
        condition = expr.args[0]
        if isinstance(column, CategoryColumn):
            return self.indicator(column, condition.args[1].index)
        return self.expression(condition, [self.notation.name(column.name)])

    def polynomial(self, polynomial: Polynomial, factors: Sequence[str]) -> str:
        notation = self.notation
        terms: list[str] = []
        for monomial, coefficient in polynomial.items():
            if coefficient:
                parts = [] if monomial and abs(coefficient) == 1 else [notation.number(abs(coefficient))]
                parts += [
                    notation.power(factors[factor], exponent) if exponent > 1 else factors[factor]
                    for factor, exponent in Counter(monomial).items()
                ]
                signs = ("- ", "+ ") if terms else ("-", "")
                terms.append(signs[coefficient > 0] + notation.times.join(parts))
        return notation.sum(terms) or "0"

    def expression(self, expr: Expr, inputs: Sequence[str], extra_digits: int = 0) -> str:
        """An expression whose parameters are bound, with its operations in their own order."""

        def operand(node: Expr, bracketed: Sequence[str]) -> str:
            return f"({visit(node)})" if node.op in bracketed else visit(node)

        def visit(node: Expr) -> str:
            op, args = node.op, node.args
            if op == "const":
                return self.notation.number(node.value, extra_digits)
            if op == "input":
                return inputs[node.index]
            if op in _SUMS:
                right = operand(args[1], _SUMS)
                sign = "-" if (op == "sub") != right.startswith("-") else "+"
                return f"{visit(args[0])} {sign} {right.removeprefix('-')}"
            if op in _PRODUCTS:
                left, right = operand(args[0], _SUMS), operand(args[1], _SUMS + _PRODUCTS)
                right = f"({right})" if right.startswith("-") else right
                if op == "div":
                    return f"{left}/{right}"
                return f"-{right}" if args[0] == const(-1) else left + self.notation.times + right
            if op in ("less", "equal"):
                return (" < " if op == "less" else " == ").join(map(visit, args))
            if op == "select" and args[0] == Expr("missing", (args[2],)):
                return self.call("fill", visit(args[2]), visit(args[1]))
            return self.call("if" if op == "select" else op, *map(visit, args))

        return visit(expr)
