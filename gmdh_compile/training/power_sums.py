"""The innermost loop of a pair search: sums of aⁱ·bʲ·yᵏ over the rows, for every pair in a pool."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.training.kernels import kernel

Values = NDArray[np.floating[Any]]
# The powers of a, of b and of the response y.
Powers = tuple[int, int, int]

# Rows are taken in runs that stay in cache, and that float32 can add up.
RUN_ROWS = 1024
# More running sums than this would not fit in registers.
SUMS_AT_ONCE = 9


@cache
def power_sums(wanted: tuple[Powers, ...], precision: str, weighted: bool) -> Callable[..., None]:
    """A loop compiled for these powers, so that all their sums share one reading of a and b, and their products.

    For the rows between each two `edges`, it adds to one row of `sums`. From `start` on, that row is read as an array
    [powers, leading members, members] of which ascending pairs are used, or if b has no power, [powers, members].
    """
    zero, one = np.array([0, 1], precision)
    p0, p1, p2, p3, p4, p5, p6, p7, p8 = wanted + wanted[:1] * (SUMS_AT_ONCE - len(wanted))
    paired = any(powers[1] for powers in wanted)

    @kernel(reorder=True, variant=(wanted, precision, weighted))
    def add(
        pool: Values, response: Values, weight: Values, edges: Ints, sums: Floats, start: int, leading: int
    ) -> None:
        height, width = (leading, len(pool)) if paired else (len(pool), 1)
        for part in range(len(sums)):
            for first in range(edges[part], edges[part + 1], RUN_ROWS):
                rows = slice(first, min(first + RUN_ROWS, edges[part + 1]))
                y, w = response[rows], weight[rows]
                for i in range(height):
                    for j in range(i + 1 if paired else 0, width):
                        a, b = pool[i, rows], pool[j, rows]
                        # Only sums with names of their own stay in registers.
                        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = zero
                        for row in range(len(y)):
                            at = w[row] if weighted else one, a[row], b[row], y[row]
                            s0, s1, s2 = s0 + _term(p0, at), s1 + _term(p1, at), s2 + _term(p2, at)
                            s3, s4, s5 = s3 + _term(p3, at), s4 + _term(p4, at), s5 + _term(p5, at)
                            s6, s7, s8 = s6 + _term(p6, at), s7 + _term(p7, at), s8 + _term(p8, at)
                        totals = s0, s1, s2, s3, s4, s5, s6, s7, s8
                        for k in range(len(wanted)):
                            sums[part, start + (k * height + i) * width + j] += totals[k]

    return add


@register_jitable(error_model="numpy", forceinline=True)  # type: ignore[untyped-decorator]
def _term(powers: Powers, at: tuple[float, float, float, float]) -> float:
    product, a, b, y = at
    # Starting every term with a·b lets the compiler share that product among them.
    shared = max(0, min(powers[0], powers[1]))
    product = _times(_times(product, a * b, shared), y, powers[2])
    return _times(_times(product, a, powers[0] - shared), b, powers[1] - shared)  # type: ignore[no-any-return]


@register_jitable(error_model="numpy", forceinline=True)  # type: ignore[untyped-decorator]
def _times(product: float, x: float, power: int) -> float:
    """For a power between -7 and 7. With no loop in it, a constant power folds to plain multiplications."""
    x, power = (x, power) if power >= 0 else (1 / x, -power)
    product = product * x if power & 1 else product
    product = product * (x * x) if power & 2 else product
    return product * ((x * x) * (x * x)) if power & 4 else product
