"""The header: what callers compile against, and what they read to learn how."""

from dataclasses import dataclass

from gmdh_compile.compiler.offsets import extent
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.rendering import describe, describe_column, options_marker, quote_for_comment, render
from gmdh_compile.compiler.targets.c.schedule import Schedule
from gmdh_compile.compiler.targets.c.syntax import REAL_TYPES, Strings, identifiers, number
from gmdh_compile.compiler.targets.c.units import Unit, Units
from gmdh_compile.network.columns import ClassTarget, Column, TextCategories
from gmdh_compile.network.model import Model

# A batch works on this many rows at once, or on fewer if their slots would take more stack than the budget.
BLOCK_ROWS, BLOCK_BUDGET = 32, 64 * 1024
# Stack beyond the slots: return addresses, saved registers, exp() and log(). A debug build spills every variable too.
FRAME_BYTES, VARIABLE_BYTES = 512, 16
EXAMPLE_INPUTS = 6


@dataclass(frozen=True)
class Input:
    word: str
    description: str
    # None for text.
    unit: Unit | None
    example: str


def constant(value: float) -> str:
    """An offset or a scale, as an integer where it is one, so that using it needs no floating point."""
    text = str(int(value)) if value.is_integer() and abs(value) < 2**63 else repr(value)
    return f"({text})" if value < 0 else text


def _example(column: Column, word: str, unit: Unit, options: ExportOptions) -> str:
    name = options.name
    if isinstance(column, TextCategories):
        literal = Strings(name)(column.level_names[0])
        # The example stands in a comment, which the category's text must not end or open.
        safe = literal if literal == quote_for_comment(column.level_names[0]) and len(literal) < 40 else "text"
        return f"{name}_category({name}_input_{word}, {safe})"
    value = extent(column)[0]
    if options.precision == "fixed":
        return str(round((value - unit.offset) * unit.scale))
    if unit.offset:
        return f"(float)({value!r} - {name}_offset_{word})"
    return number(value, options.precision)


def header(
    model: Model, options: ExportOptions, units: Units, n_slots: int, schedule: Schedule, error: float | None
) -> bytes:
    columns, target = model.network.columns, model.network.target
    inputs = [
        Input(
            word,
            describe_column(column),
            None if isinstance(column, TextCategories) else unit,
            _example(column, word, unit, options),
        )
        for column, word, unit in zip(columns, identifiers([c.name for c in columns]), units.inputs, strict=True)
    ]
    row_bytes = n_slots * (8 if options.precision == "float64" else 4)
    block_rows = BLOCK_ROWS
    while block_rows > 1 and block_rows * row_bytes > BLOCK_BUDGET:
        block_rows //= 2
    return render(
        "c/model.h.j2",
        m=options.name,
        precision=options.precision,
        real=REAL_TYPES[options.precision],
        description=describe(model),
        marker=options_marker(options),
        inputs=inputs,
        example_inputs=EXAMPLE_INPUTS,
        n_classes=len(target.labels) if isinstance(target, ClassTarget) else 0,
        output=units.output,
        constant=constant,
        error=error,
        self_test=options.self_test,
        block_rows=block_rows,
        row_bytes=row_bytes,
        frame_bytes=FRAME_BYTES + VARIABLE_BYTES * max(len(kernel.body) for kernel in schedule.kernels),
    )
