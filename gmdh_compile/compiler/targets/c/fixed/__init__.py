"""Fixed point: the program in 32-bit integers, if it stays close enough to the floating-point one."""

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler import evaluate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.program import Program
from gmdh_compile.compiler.targets.c.fixed import arithmetic
from gmdh_compile.compiler.targets.c.fixed.intervals import NotRepresentableError
from gmdh_compile.compiler.targets.c.fixed.program import to_integers
from gmdh_compile.compiler.targets.c.probes import probe_rows
from gmdh_compile.compiler.targets.c.units import Units, allowed_error
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import NumberColumn
from gmdh_compile.network.graph import Network

PROBES, ROUNDS, PARENTS = 2048, 4, 32
# The search may miss the very worst row, so what it finds must be this much smaller than is allowed.
MARGIN = 2


def fixed_point(network: Network, program: Program, units: Units) -> tuple[Program, float]:
    """`program` is the network's, in these units. Returns its integer form and the largest error found in that."""
    try:
        integers = to_integers(program, units.output.scale)
        error, limit = _largest_error(network, integers, units), allowed_error(network.target) / MARGIN
        if error > limit:
            raise NotRepresentableError(f"rounding moves its answer by {error:.2g}, and the limit is {limit:.2g}")
    except NotRepresentableError as reason:
        raise InputError(f"the model has no fixed-point form: {reason}; use --precision float32 or float64") from None
    return integers, error


def _largest_error(network: Network, integers: Program, units: Units) -> float:
    """Start from rows all over the training ranges, then look again and again near the worst of them."""
    reference, rng, largest = lower(network), np.random.default_rng(0), 0.0
    numbers = np.array([[isinstance(column, NumberColumn) and not column.boolean] for column in network.columns])
    x = probe_rows(network, PROBES, rng)
    for _ in range(ROUNDS):
        out = arithmetic.run(integers, _held(network, units, x))[list(integers.outputs)].T
        errors = abs(out / units.output.scale + units.output.offset - evaluate.run(reference, x).values).max(axis=1)
        largest = max(largest, errors.max())
        worst = np.repeat(x[:, np.argsort(errors)[-PARENTS:]], PROBES // PARENTS, axis=1)
        moved = worst + (probe_rows(network, PROBES, rng) - worst) * rng.random(PROBES) ** 4
        x = np.where(numbers & ~np.isnan(moved), moved, worst)
    return float(largest)


def _held(network: Network, units: Units, x: Floats) -> Ints:
    values = x.copy()
    for row, column, unit in zip(values, network.columns, units.inputs, strict=True):
        if isinstance(column, NumberColumn):
            row[:] = np.rint((row - unit.offset) * unit.scale)
    return np.nan_to_num(values, nan=arithmetic.MISSING).astype(np.int64)
