"""The function families that users choose from, and how each function is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gmdh_compile.errors import InputError
from gmdh_compile.network.expression import evaluate
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.training.classic.shapes import SHAPES
from gmdh_compile.training.moments import Design

FAMILIES = {
    "linear": ("linear1", "linear2", "linear3"),
    "quadratic": ("quadratic1", "quadratic2"),
    "cubic": ("cubic1", "cubic2"),
    "bilinear": ("bilinear",),
    "product": ("shifted_product",),
    "ratio": ("ratio",),
} | {name: (name,) for name in SHAPES}

# A family of several functions also answers to the name of each.
CHOICES = FAMILIES | {name: (name,) for names in FAMILIES.values() if len(names) > 1 for name in names}


@dataclass(frozen=True)
class Polynomial:
    """A function that is linear in its coefficients. Its powers may be negative."""

    function: str
    design: Design
    # Whether it reads its inputs with their centring undone. The shifts are then its last parameters.
    shifted: bool
    # Whether the function takes a pair of the pool in descending order. The design always takes it ascending.
    swapped: bool = False

    @property
    def n_inputs(self) -> int:
        return len(self.design[0])

    @property
    def divisor(self) -> int | None:
        return self.design[-1].index(-1) if -1 in self.design[-1] else None


@dataclass(frozen=True)
class Allowed:
    """The functions of one fit, simplest first, because the first of equally good candidates is chosen."""

    polynomials: tuple[Polynomial, ...]
    curves: tuple[str, ...]


def allow(names: Sequence[str]) -> Allowed:
    unknown = [name for name in names if not isinstance(name, str) or name not in CHOICES]
    if unknown or not names:
        found = f"{unknown[0]!r} is not a function family" if unknown else "no function family is given"
        raise InputError(f"{found}: choose from {', '.join(FAMILIES)}")
    functions = {function for name in names for function in CHOICES[name]}
    polynomials = sorted(map(_polynomial, functions.difference(SHAPES)), key=lambda p: (len(p.design), p.function))
    polynomials += [replace(p, design=tuple(t[::-1] for t in p.design), swapped=True) for p in polynomials if p.divisor]
    return Allowed(tuple(polynomials), tuple(sorted(functions.intersection(SHAPES))))


@cache
def _polynomial(function: str) -> Polynomial:
    """Read the terms off the formula: with one coefficient at 1, an input at 2 gives 2 to the power that it has."""
    formula = FUNCTIONS[function]
    shifted = function in ("shifted_product", "ratio")
    coefficients = np.eye(formula.n_params, formula.n_params - shifted * formula.n_inputs)
    terms = evaluate(formula.expr, 1 + np.eye(formula.n_inputs), coefficients[:, :, None])
    return Polynomial(function, tuple(map(tuple, np.log2(terms).round().astype(int).tolist())), shifted)
