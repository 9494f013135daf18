"""The rows and answers with which users check a build on their own board."""

from dataclasses import dataclass

import numpy as np

from gmdh_compile.compiler import evaluate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.targets.c.probes import probe_rows
from gmdh_compile.compiler.targets.c.syntax import number, wrapped
from gmdh_compile.compiler.targets.c.units import Unit, Units, allowed_error
from gmdh_compile.network.columns import Column, NumberColumn, NumericCategories
from gmdh_compile.network.graph import Network

ROWS = 8
# float64 is held to this share of the error that 32 bits are allowed.
FLOAT64_SHARE = 1e-6


@dataclass(frozen=True)
class SelfTest:
    n_rows: int
    # Lines of initialisers, and a literal.
    x: list[str]
    out: list[str]
    unfamiliar: list[str]
    tolerance: str


def self_test(network: Network, units: Units, options: ExportOptions) -> SelfTest:
    def literal(value: float, unit: Unit) -> str:
        return number((value - unit.offset) * unit.scale, options.precision)

    def cell(value: float, column: Column, unit: Unit) -> str:
        if np.isnan(value) or (not isinstance(column, NumberColumn) and value == column.missing_code):
            return f"{options.name}_missing"
        if not isinstance(column, NumberColumn) and value == column.unseen_code:
            return f"{options.name}_largest"
        return literal(column.levels[int(value)] if isinstance(column, NumericCategories) else value, unit)

    x = probe_rows(network, ROWS, np.random.default_rng(0))
    # Missing values are what unusual compiler flags break first, so one row has nothing else.
    x[:, 0] = [np.nan if isinstance(column, NumberColumn) else column.missing_code for column in network.columns]
    expected = evaluate.run(lower(network), x)
    tolerance = allowed_error(network.target) * (FLOAT64_SHARE if options.precision == "float64" else 1)
    return SelfTest(
        ROWS,
        [line for row in x.T for line in wrapped(map(cell, row, network.columns, units.inputs))],
        wrapped(literal(value, units.output) for value in expected.values.ravel()),
        wrapped(expected.unfamiliar),
        literal(tolerance, Unit(scale=units.output.scale)),
    )
