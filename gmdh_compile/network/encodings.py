"""How one raw column becomes a feature that neurons can use: never missing, and bounded.

Model files refer to these by name and parameter order, so neither may change.
"""

from gmdh_compile.network.expression import Expr, clamp, equal, is_missing, select
from gmdh_compile.network.formula import by_name


def _centred(a: Expr, fill: Expr, low: Expr, high: Expr, centre: Expr) -> Expr:
    return clamp(select(is_missing(a), fill, a), low, high) - centre


def scaled(a: Expr, fill: Expr, low: Expr, high: Expr, centre: Expr, scale: Expr) -> Expr:
    return _centred(a, fill, low, high, centre) * scale


def squashed(a: Expr, fill: Expr, low: Expr, high: Expr, pole: Expr, scale: Expr, shift: Expr) -> Expr:
    """Compress a long tail. The pole lies outside [low, high]; unlike a logarithm this needs no maths library."""
    return shift + scale / _centred(a, fill, low, high, pole)


def gap(a: Expr) -> Expr:
    return select(is_missing(a), 1, 0)


def level(a: Expr, code: Expr) -> Expr:
    return select(equal(a, code), 1, 0)


NUMBER_ENCODINGS = by_name(scaled, squashed, gap)
ENCODINGS = NUMBER_ENCODINGS | by_name(level)

# A number encoding's first parameters are in the column's own units: they move when the column is offset.
POSITION_PARAMS = 4

# The one encoding that is not a formula: its parameters are a value for each code of a category column.
LOOKUP = "lookup"
