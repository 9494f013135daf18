"""Write an expression as SQL, with the brackets that keep its order of operations."""

from collections.abc import Callable

from gmdh_compile.compiler.targets.sql.dialects.base import Dialect
from gmdh_compile.network.expression import Expr, const, is_missing

# Each operator's symbol, and how tightly it binds.
OPERATORS = {"less": ("<", 0), "equal": ("=", 0), "add": ("+", 1), "sub": ("-", 1), "mul": ("*", 2), "div": ("/", 2)}


def write_expression(expr: Expr, dialect: Dialect, name_of: Callable[[int], str]) -> str:
    def write(node: Expr, binding: int = 0) -> str:
        if node.op in OPERATORS:
            node = _with_positive_term(node)
            (symbol, own), (left, right) = OPERATORS[node.op], node.args
            text = f"{write(left, own)} {symbol} {write(right, own + 1)}"
            return f"({text})" if own < binding else text
        if node.op == "select":
            return choice(node)
        args = list(map(write, node.args))
        match node.op:
            case "const":
                return dialect.number(node.value)
            case "input":
                return name_of(node.index)
            case "missing":
                return f"{args[0]} IS NULL"
            case "max":
                return f"{dialect.greatest}({args[0]}, {args[1]})"
            case "clamp":
                return f"{dialect.least}({dialect.greatest}({args[0]}, {args[1]}), {args[2]})"
            case "exp":
                return f"exp({args[0]})"
            case _:
                return f"{dialect.log}({args[0]})"

    def choice(node: Expr) -> str:
        if node.args[0] == is_missing(node.args[2]):
            return f"coalesce({write(node.args[2])}, {write(node.args[1])})"
        branches = []
        while node.op == "select":
            condition, then, node = node.args
            branches.append(f"WHEN {write(condition)} THEN {write(then)}")
        return f"CASE {' '.join(branches)} ELSE {write(node)} END"

    return write(expr)


def _with_positive_term(node: Expr) -> Expr:
    """`a + -2 * b` as `a - 2 * b`, which is the same number and less to read and to parse."""
    if node.op not in ("add", "sub"):
        return node
    left, term = node.args
    lead, *rest = term.args if term.op == "mul" else (term,)
    if lead.op != "const" or lead.value >= 0:
        return node
    positive = Expr("mul", (const(-lead.value), *rest)) if rest else const(-lead.value)
    return Expr("sub" if node.op == "add" else "add", (left, positive))
