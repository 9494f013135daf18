"""Train small polynomial networks on a table and compile them to C, Python, SQL and ONNX."""

from typing import TYPE_CHECKING

from gmdh_compile.errors import InputError

if TYPE_CHECKING:
    from gmdh_compile.estimators import (
        ClassicGMDHClassifier,
        ClassicGMDHRegressor,
        GMDHClassifier,
        GMDHRegressor,
        PNNRegressor,
        load,
    )

__version__ = "0.1.0"
__all__ = [
    "ClassicGMDHClassifier",
    "ClassicGMDHRegressor",
    "GMDHClassifier",
    "GMDHRegressor",
    "InputError",
    "PNNRegressor",
    "load",
]


def __getattr__(name: str) -> object:
    # scikit-learn takes most of a second to import, and the command line does not need it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gmdh_compile import estimators

    return getattr(estimators, name)
