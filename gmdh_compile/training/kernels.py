"""Loops compiled by Numba, where NumPy's temporaries or its cost per call would dominate."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(*, reorder: bool = False, variant: object = None, **more: Any) -> Callable[[Function], Function]:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile.

    `reorder` lets sums be taken in any order, as vectorising them requires. A closure passes what it closes over as
    `variant`, which gives it files of its own, so that processes compiling side by side cannot mix them up.
    `more` options go to Numba.
    """

    def compiled(function: Function) -> Function:
        if variant is not None:
            function.__qualname__ += f"_{zlib.crc32(repr(variant).encode()):08x}"
        options: dict[str, Any] = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": reorder and {"reassoc", "contract"},
            "no_cfunc_wrapper": True,
            **more,
        }
        try:
            return cast(Function, njit(cache=True, **options)(function))
        except RuntimeError:  # No folder is writable.
            return cast(Function, njit(**options)(function))

    return compiled
