"""From the X, y and weights of `fit` to one table and the roles of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from gmdh_compile.arrays import Floats
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import Label
from gmdh_compile.tables.frames import as_table, is_absent
from gmdh_compile.tables.names import alike
from gmdh_compile.tables.table import Table
from gmdh_compile.training.preparation import Roles


@dataclass(frozen=True)
class Given:
    table: Table
    roles: Roles
    control: Table | None
    # The sorted labels in y's own type, where y is in memory.
    classes: Any


def column_names(X: Any) -> list[str] | None:
    """None for an array, and as in scikit-learn for a frame whose labels are all numbers."""
    labels = list(X if isinstance(X, dict) else getattr(X, "column_names", None) or getattr(X, "columns", ()))
    return list(map(str, labels)) if any(isinstance(label, str) for label in labels) else None


def training_tables(
    X: Any,
    y: Any,
    weight: Any,
    control: tuple[Any, Any] | None,
    classify: bool,
    categorical: Sequence[str | int] | None,
    use: Sequence[str | int] | None,
) -> Given:
    taken = column_names(X) or []
    own_name = getattr(y, "name", None)
    if isinstance(own_name, str) and own_name in taken:
        if _is_lazy(y) or _is_lazy(X) or np.array_equal(np.asarray(X[own_name]).astype(str), np.asarray(y).astype(str)):
            raise InputError(f"X contains the target column {own_name!r}: drop it from X, or rename y")
        # A series computed from a column inherits its name.
        own_name = None
    target = _unused(own_name if taken and isinstance(own_name, str) and own_name else "y", taken)
    weight_name = None if weight is None else _unused("sample_weight", [*taken, target])
    y = _one_column(y)
    classes = _classes(y) if classify and not _is_lazy(y) else None
    extra = {target: y if classes is None else _positions(y, classes)}
    if weight_name:
        extra[weight_name] = weight
    table = as_table(X, extra=extra)
    inputs = [name for name in table.names if name not in extra]
    if not inputs:
        raise InputError(f"X has 0 feature(s) (shape={np.shape(X)}) while a minimum of 1 is required.")

    control_table = None
    if control is not None:
        answers = _one_column(control[1])
        extra = {target: answers if classes is None else _positions(answers, classes)}
        extra |= {weight_name: np.ones(len(answers))} if weight_name else {}
        control_table = as_table(control[0], inputs, extra)
    labels = None if classes is None else tuple(map(_label, classes.tolist()))
    task: Any = "classification" if classify else "regression"
    roles = Roles(target, task, labels, weight_name, (), _named(categorical, inputs), _named(use, inputs))
    return Given(table, roles, control_table, classes)


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(name + "_", taken) if alike(name, taken) else name


def _named(columns: Sequence[str | int] | None, names: Sequence[str]) -> tuple[str, ...]:
    chosen = [] if columns is None else [columns] if isinstance(columns, str) else list(columns)
    if outside := [k for k in chosen if isinstance(k, Integral) and not 0 <= int(k) < len(names)]:
        raise InputError(f"there is no column at position {outside[0]}: X has {len(names)}")
    return tuple(names[int(column)] if isinstance(column, Integral) else str(column) for column in chosen)


def _is_lazy(column: Any) -> bool:
    return hasattr(column, "compute")


def _one_column(y: Any) -> Any:
    if _is_lazy(y):
        return y
    values = np.asarray(y)
    # NumPy would spell a NaN beside text as the word "nan".
    values = np.asarray(y, object) if values.dtype.kind == "U" and values is not y else values
    return values if values.ndim == 1 else column_or_1d(values, warn=True)


def _known(y: Any) -> Any:
    if y.dtype.kind in "OU":
        return np.array([not is_absent(label) and bool(str(label).strip()) for label in y.tolist()], bool)
    return y == y


def _classes(y: Any) -> Any:
    try:
        classes = np.unique(y[_known(y)])
    except TypeError:
        raise InputError("the labels in y are of several types: make them all text, or all numbers") from None
    if any(isinstance(label, float) and not label.is_integer() for label in classes.tolist()):
        raise InputError(
            "Unknown label type: y holds continuous numbers. Use a regressor, or turn the labels into text"
        )
    if not len(classes):
        raise InputError("y has no labels")
    return classes


def _positions(y: Any, classes: Any) -> Floats:
    known, positions = _known(y), np.full(len(y), np.nan)
    found = np.searchsorted(classes, y[known]).clip(max=len(classes) - 1)
    if (classes[found] != y[known]).any():
        raise InputError("the control rows have a label that y does not have")
    positions[known] = found
    return positions


def _label(value: Any) -> Label:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | bool | int | float) else str(value)
