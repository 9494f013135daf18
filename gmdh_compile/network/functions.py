"""What a neuron can compute. A name is its family, then its number of inputs where the family has several.

Model files refer to these by name and parameter order, so neither may change.
"""

from gmdh_compile.network.expression import Expr
from gmdh_compile.network.formula import by_name


def linear1(a: Expr, p0: Expr, p1: Expr) -> Expr:
    return p0 + p1 * a


def quadratic2(a: Expr, b: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr, p4: Expr, p5: Expr) -> Expr:
    """p0 + p1·a + p2·b + p3·a² + p4·b² + p5·a·b, nested to save three multiplications."""
    return p0 + a * (p1 + p3 * a + p5 * b) + b * (p2 + p4 * b)


def product(a: Expr, b: Expr, p0: Expr, p1: Expr) -> Expr:
    return p0 + p1 * a * b


FUNCTIONS = by_name(linear1, quadratic2, product)
