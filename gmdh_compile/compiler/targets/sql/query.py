"""Write a program as a chain of SELECTs: read the cells, run the stages, name the answers."""

from collections.abc import Iterator, Sequence

from gmdh_compile.compiler.program import Lookup, Program
from gmdh_compile.compiler.targets.sql.cells import numeric_code, read_cell
from gmdh_compile.compiler.targets.sql.dialects.base import Chain, Dialect, Select, few
from gmdh_compile.compiler.targets.sql.expressions import write_expression
from gmdh_compile.compiler.targets.sql.names import Names
from gmdh_compile.compiler.targets.sql.stages import Stage, cut_into_stages, definitions
from gmdh_compile.compiler.targets.sql.underflow import without_underflow
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, Label, NumericCategories

# The slots that a SELECT passes on, and the SQL of those that it computes.
Items = tuple[Sequence[int], dict[int, str]]


def write_query(program: Program, names: Names, dialect: Dialect) -> str:
    defined = definitions(program)
    if dialect.raises_on_underflow:
        defined = without_underflow(defined)
    stages = cut_into_stages(defined, [*program.outputs, program.unfamiliar])
    items = [*_reading(program, names, dialect), *(_stage(stage, names, dialect) for stage in stages)]
    selects = [
        Select(
            names.own("s", number),
            [names.own("v", slot) for slot in carried],
            {names.own("v", slot): sql for slot, sql in computed.items()},
        )
        for number, (carried, computed) in enumerate(items)
    ]
    _check_size(selects, len(names.kept), dialect)

    values = [names.own("v", slot) for slot in program.outputs]
    labels = program.target.labels if isinstance(program.target, ClassTarget) else ()
    results = [*([_most_probable(values, dialect)] if labels else []), *values, names.own("v", program.unfamiliar)]
    keys = {names.own("k", number): names.cell(column) for number, column in enumerate(names.kept)}
    chain = dialect.chain(Chain(names.source, keys, selects, results, names.own("s"), names.own("v")))

    first, *probabilities, unfamiliar = chain.results
    prediction = _label(first, labels, dialect) if labels else first
    columns = [*chain.keys, prediction, *probabilities, f"CAST({unfamiliar} AS {dialect.integer_type})"]
    headings = map(dialect.identifier, (*names.kept.values(), *names.outputs))
    listed = ",\n  ".join(f"{sql} AS {heading}" for sql, heading in zip(columns, headings, strict=True))
    return f"{chain.before}SELECT\n  {listed}\nFROM {chain.source}"


def _reading(program: Program, names: Names, dialect: Dialect) -> Iterator[Items]:
    columns = dict(enumerate(program.columns))
    yield (), {slot: read_cell(column, names.cell(column.name), dialect) for slot, column in columns.items()}
    codes = {
        slot: numeric_code(column, f"{names.own('s', 0)}.{names.own('v', slot)}", dialect)
        for slot, column in columns.items()
        if isinstance(column, NumericCategories)
    }
    if codes:
        yield [slot for slot in columns if slot not in codes], codes


def _stage(stage: Stage, names: Names, dialect: Dialect) -> Items:
    return stage.carried, {
        slot: dialect.entry(part.table.tolist(), names.own("v", part.input))
        if isinstance(part, Lookup)
        else write_expression(part, dialect, lambda read: names.own("v", read))
        for slot, part in stage.computed.items()
    }


def _check_size(selects: list[Select], n_keys: int, dialect: Dialect) -> None:
    width = n_keys + max(len(select.carried) + len(select.computed) for select in selects)
    remedy = "fit a smaller model, or choose another dialect"
    if width > dialect.max_columns:
        raise InputError(f"{dialect.title} allows {dialect.max_columns:,} columns, and this needs {width:,}: {remedy}")
    if len(selects) > dialect.max_stages:
        raise InputError(f"{dialect.title} allows {dialect.max_stages} stages, and this needs {len(selects)}: {remedy}")


def _most_probable(values: list[str], dialect: Dialect) -> str:
    """The position of the first of the largest."""
    largest = values[0]
    for others in few(values[1:]):
        largest = f"{dialect.greatest}({largest}, {', '.join(others)})"
    return f"CASE {largest} {' '.join(f'WHEN {value} THEN {k}' for k, value in enumerate(values))} END"


def _label(position: str, labels: Sequence[Label], dialect: Dialect) -> str:
    def literal(label: Label) -> str:
        if isinstance(label, str):
            return dialect.string(label)
        return dialect.number(label) if isinstance(label, float) else str(label).upper()

    *earlier, last = map(literal, labels)
    return f"CASE {position} {' '.join(f'WHEN {k} THEN {label}' for k, label in enumerate(earlier))} ELSE {last} END"
