"""The choices that shape generated files. The command line reads this, so it imports nothing heavy."""

import keyword
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from gmdh_compile.errors import InputError

TargetName = Literal["c", "python", "sql", "onnx"]
DialectName = Literal["sqlite", "duckdb", "postgres", "mariadb", "clickhouse", "spark"]
Precision = Literal["float64", "float32", "fixed"]

TARGETS: tuple[TargetName, ...] = get_args(TargetName)
PRECISIONS: dict[TargetName, tuple[Precision, ...]] = {
    "c": ("float64", "float32", "fixed"),
    "python": ("float64",),
    "sql": ("float64",),
    "onnx": ("float64", "float32"),
}

# C and C++ reserve a leading underscore and two in a row, and every symbol is the name plus an underscore.
NAME = re.compile(r"[A-Za-z](_?[A-Za-z0-9])*")
MAX_NAME_LENGTH = 64
C_HEADERS = ("assert", "features", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string")


@dataclass(frozen=True)
class ExportOptions:
    name: str = "model"
    # C and ONNX
    precision: Precision = "float64"
    # C
    self_test: bool = False
    # ONNX
    single_input: bool = False
    # SQL. Without `keep`, the query keeps the identifier columns that training left out.
    dialect: DialectName = "sqlite"
    table: str = "data"
    schema: str | None = None
    view: str | None = None
    keep: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        _check_name(self.name)
        _check_choice("precision", self.precision, get_args(Precision))
        _check_choice("dialect", self.dialect, get_args(DialectName))
        for option in ("table", "schema", "view"):
            if getattr(self, option) == "":
                raise InputError(f"the {option}'s name is empty")
        if self.keep is not None:
            # Python callers pass a list or one name as readily as a tuple.
            object.__setattr__(self, "keep", (self.keep,) if isinstance(self.keep, str) else tuple(self.keep))


def _check_name(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH or not NAME.fullmatch(name):
        raise InputError(
            f"the name {name!r} cannot be both a file name and a C prefix: start with a letter, and use up to "
            f"{MAX_NAME_LENGTH} ASCII letters and digits with single underscores between them"
        )
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name.lower() in C_HEADERS:
        raise InputError(f"the name {name!r} already means something in Python or C: choose another, as '{name}_model'")


def _check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"there is no {option} {value!r}: choose from {', '.join(choices)}")


def options_by_target(targets: Iterable[TargetName], options: ExportOptions) -> dict[TargetName, ExportOptions]:
    """Targets that lack the precision stay in float64. It is an error if all of them lack it."""
    chosen = {}
    for target in targets:
        _check_choice("target", target, TARGETS)
        chosen[target] = options if options.precision in PRECISIONS[target] else replace(options, precision="float64")
    if options not in chosen.values():
        offering = " and ".join(target for target in TARGETS if options.precision in PRECISIONS[target])
        raise InputError(f"the precision {options.precision} is only for {offering}, not for {' or '.join(chosen)}")
    return chosen
