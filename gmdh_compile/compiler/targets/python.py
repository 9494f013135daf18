"""A Python module that needs only the standard library."""

from collections.abc import Iterable

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.rendering import describe, describe_column, options_marker, render
from gmdh_compile.compiler.statements import lookup_tables, statements, variable
from gmdh_compile.network.columns import (
    BOOLEAN_WORDS,
    MISSING_WORDS,
    PADDING,
    ClassTarget,
    Column,
    NumberColumn,
    NumericCategories,
    TextCategories,
)
from gmdh_compile.network.model import Model

LINE_WIDTH = 100


def generate(model: Model, options: ExportOptions) -> dict[str, bytes]:
    program = lower(model.network)
    columns, target = program.columns, program.target
    body = list(statements(program))
    constants = {name: _wrapped(map(repr, table), "()") for name, table in lookup_tables(program).items()}
    for slot, column in enumerate(columns):
        if not isinstance(column, NumberColumn):
            constants[f"_CODES_{slot}"] = _wrapped((f"{key!r}: {code}" for key, code in _codes(column).items()), "{}")
    source = render(
        "python/model.py.j2",
        description=describe(model),
        inputs=list(map(describe_column, columns)),
        marker=options_marker(options),
        name=options.name,
        example=_wrapped((f"{column.name!r}: {_example(column)!r}" for column in columns), "{}"),
        column_names=_wrapped((repr(column.name) for column in columns), "()"),
        labels=_wrapped(map(repr, target.labels), "()") if isinstance(target, ClassTarget) else None,
        functions=[name for name in ("exp", "log") if any(f"{name}(" in line for line in body)],
        constants=constants,
        has_text=any(isinstance(column, TextCategories) for column in columns),
        has_numbers=not all(isinstance(column, TextCategories) for column in columns),
        has_numeric_categories=any(isinstance(column, NumericCategories) for column in columns),
        missing_words=repr(MISSING_WORDS),
        boolean_words=repr(BOOLEAN_WORDS),
        padding=repr(PADDING),
        body=[*(_reading(slot, column) for slot, column in enumerate(columns)), *body],
        outputs=", ".join(map(variable, program.outputs)),
        unfamiliar=variable(program.unfamiliar),
    )
    return {f"{options.name}.py": source}


def _codes(column: TextCategories | NumericCategories) -> dict[str, int] | dict[float, int]:
    if isinstance(column, TextCategories):
        return column.codes
    return {level: code for code, level in enumerate(column.levels)}


def _example(column: Column) -> object:
    if isinstance(column, NumberColumn):
        return True if column.boolean else float(f"{column.low / 2 + column.high / 2:.10g}")
    return next(iter(_codes(column)), None)


def _reading(slot: int, column: Column) -> str:
    """The statement that takes a column's value out of the row."""
    if isinstance(column, NumberColumn):
        call = f"_number(row, {column.name!r}{', boolean=True' if column.boolean else ''})"
    else:
        reader = "_text_code" if isinstance(column, TextCategories) else "_number_code"
        call = f"{reader}(row, {column.name!r}, _CODES_{slot}, {column.missing_code}, {column.unseen_code})"
    return f"{variable(slot)} = {call}"


def _wrapped(items: Iterable[str], brackets: str) -> str:
    """A tuple or dict display, on one line if it is short. Lines break only between items."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > LINE_WIDTH:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1:
        return brackets[0] + lines[0].rstrip(" ") + brackets[1]
    return "\n".join([brackets[0], *(f"    {line.rstrip(' ')}" for line in lines), brackets[1]])
