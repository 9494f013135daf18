"""Keep products from underflowing, which PostgreSQL treats as an error. A chain of squares gets there on ordinary rows.

Each value has a floor: the exponent of a power of two that it reaches whenever it is not zero. Only where the floors
cannot rule out an underflow is a value rounded to a multiple of 2^-300, far below anything that shows in an answer.
"""

import math
from collections.abc import Mapping

from gmdh_compile.compiler.program import Lookup
from gmdh_compile.compiler.targets.sql.stages import Definition, reads
from gmdh_compile.network.expression import Expr, apply

SMALLEST = -1074
DIGITS = 54
GRAIN = -300
# Rounding a value where it is defined spares each of its readers from doing so.
ROUND_BELOW = -450
# No divisor comes near 2^300, and exp() is given no less than -36.
QUOTIENT_LOSS = 300

Floored = tuple[Expr, float]


def without_underflow(defined: Mapping[int, Definition]) -> dict[int, Definition]:
    formulas = [terms[0] for terms in defined.values() if isinstance(terms, list) and len(terms) == 1]
    factors = set(reads(*(node for formula in formulas for node in formula.walk() if node.op == "mul")))
    floors: dict[int, float] = {}
    safe: dict[int, Definition] = {}
    for slot, definition in defined.items():
        if isinstance(definition, Lookup):
            safe[slot], floors[slot] = definition, min(map(_floor_of, definition.table))
            continue
        terms = [_guarded(term, floors) for term in definition]
        if len(terms) == 1 and slot in factors and terms[0][1] < ROUND_BELOW:
            terms = [_rounded(terms[0])]
        safe[slot] = [term for term, _ in terms]
        floors[slot] = min(floor for _, floor in terms) - DIGITS * (len(terms) > 1)
    return safe


def _floor_of(number: float) -> float:
    return math.frexp(number)[1] - 1 if number else math.inf


def _rounded(value: Floored) -> Floored:
    expr, floor = value
    step = 2.0 ** (GRAIN + DIGITS)
    return value if floor >= GRAIN else (expr + step - step, GRAIN)


def _guarded(expr: Expr, floors: Mapping[int, float]) -> Floored:
    if expr.op == "const":
        return expr, _floor_of(expr.value)
    if expr.op == "input":
        return expr, floors.get(expr.index, SMALLEST)
    args = [_guarded(arg, floors) for arg in expr.args]
    if expr.op == "mul" and args[0][1] + args[1][1] < SMALLEST:
        args = list(map(_rounded, args))
    if expr.op == "div" and args[0][1] - QUOTIENT_LOSS < SMALLEST:
        args[0] = _rounded(args[0])
    return apply(expr.op, *(arg for arg, _ in args)), _floor_of_result(expr, [floor for _, floor in args])


def _floor_of_result(expr: Expr, floors: list[float]) -> float:
    match expr.op:
        case "mul":
            return sum(floors)
        case "div":
            return floors[0] - QUOTIENT_LOSS
        case "add" | "sub":
            # Two numbers cancel to a multiple of the last digit of either. Or one is zero, which no constant here is.
            cancelled = max(floors) - DIGITS
            return cancelled if any(arg.op == "const" for arg in expr.args) else min(cancelled, *floors)
        case "exp" | "log":
            return -DIGITS
        case "select":
            return min(floors[1:])
        case _:
            return min(floors)
