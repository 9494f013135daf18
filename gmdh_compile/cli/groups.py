"""Let several commands share a group of options, which Typer alone cannot."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter whose type is a dataclass becomes an option for each of its fields."""
    parameters = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}  # type: ignore[arg-type]

    @wraps(command)
    def regrouped(**values: Any) -> None:
        grouped = {name: parameters[name].annotation(**{m: values.pop(m) for m in members[name]}) for name in groups}
        command(**values, **grouped)

    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for member in (members[name].values() if name in groups else [parameter])
    ]
    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped


def given(group: Any) -> dict[str, Any]:
    """The options that the user typed. All others are None or False."""
    values = ((field.name, getattr(group, field.name)) for field in fields(group))
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values
        if value is not None and value is not False
    }


def flags(names: Iterable[str]) -> str:
    return " and ".join("--" + name.replace("_", "-") for name in names)
