"""What a neuron can compute. A name is its family, then its number of inputs where the family has several.

Model files refer to these by name and parameter order, so neither may change. Where a function has a pole or a
domain edge, the trainer keeps it outside the bounds of the input.
"""

from gmdh_compile.network import expression
from gmdh_compile.network.expression import Expr, clamp, exp
from gmdh_compile.network.formula import by_name

# exp() within this limit fits a float32 and raises in no database, and beyond it a curve is flat to the last digit.
EXP_LIMIT = 36.0


def linear1(a: Expr, p0: Expr, p1: Expr) -> Expr:
    return p0 + p1 * a


def linear2(a: Expr, b: Expr, p0: Expr, p1: Expr, p2: Expr) -> Expr:
    return p0 + p1 * a + p2 * b


def linear3(a: Expr, b: Expr, c: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr) -> Expr:
    return p0 + p1 * a + p2 * b + p3 * c


def quadratic1(a: Expr, p0: Expr, p1: Expr, p2: Expr) -> Expr:
    return p0 + a * (p1 + p2 * a)


def quadratic2(a: Expr, b: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr, p4: Expr, p5: Expr) -> Expr:
    """p0 + p1·a + p2·b + p3·a² + p4·b² + p5·a·b, nested to save three multiplications."""
    return p0 + a * (p1 + p3 * a + p5 * b) + b * (p2 + p4 * b)


def cubic1(a: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr) -> Expr:
    return p0 + a * (p1 + a * (p2 + p3 * a))


def cubic2(
    a: Expr, b: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr, p4: Expr, p5: Expr, p6: Expr, p7: Expr, p8: Expr, p9: Expr
) -> Expr:
    """The quadratic's terms, then p6·a³ + p7·b³ + p8·a²·b + p9·a·b²."""
    return quadratic2(a, b, p0, p1, p2, p3 + p6 * a + p8 * b, p4 + p7 * b + p9 * a, p5)


def bilinear(a: Expr, b: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr) -> Expr:
    return p0 + a * (p1 + p3 * b) + p2 * b


def product(a: Expr, b: Expr, p0: Expr, p1: Expr) -> Expr:
    return p0 + p1 * a * b


def shifted_product(a: Expr, b: Expr, p0: Expr, p1: Expr, shift_a: Expr, shift_b: Expr) -> Expr:
    """The shifts undo the centring of the inputs, so that this is a product of the user's own quantities."""
    return product(a + shift_a, b + shift_b, p0, p1)


def ratio(a: Expr, b: Expr, p0: Expr, p1: Expr, shift_a: Expr, shift_b: Expr) -> Expr:
    return p0 + p1 * (a + shift_a) / (b + shift_b)


def _bounded_exp(x: Expr) -> Expr:
    return exp(clamp(x, -EXP_LIMIT, EXP_LIMIT))


def logistic(a: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr) -> Expr:
    return p0 + p1 / (1 + _bounded_exp(p2 * (a - p3)))


def asymptotic(a: Expr, p0: Expr, p1: Expr, p2: Expr) -> Expr:
    return p0 + p1 / (a + p2)


def gaussian(a: Expr, p0: Expr, p1: Expr, p2: Expr, p3: Expr) -> Expr:
    z = (a - p2) / p3
    return p0 + p1 * exp(clamp(-1 * z * z, -EXP_LIMIT, 0))


def exponential(a: Expr, p0: Expr, p1: Expr, p2: Expr) -> Expr:
    return p0 + p1 * _bounded_exp(p2 * a)


def log(a: Expr, p0: Expr, p1: Expr, p2: Expr) -> Expr:
    return p0 + p1 * expression.log(a + p2)


FUNCTIONS = by_name(
    *(linear1, linear2, linear3, quadratic1, quadratic2, cubic1, cubic2, bilinear, product, shifted_product, ratio),
    *(logistic, asymptotic, gaussian, exponential, log),
)
