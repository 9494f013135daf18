"""C99 that is also C++: a header and a source file, in float64, float32 or fixed point."""

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.program import Map
from gmdh_compile.compiler.rendering import render
from gmdh_compile.compiler.targets.c.categories import categories
from gmdh_compile.compiler.targets.c.fixed import fixed_point
from gmdh_compile.compiler.targets.c.fixed.arithmetic import EXP2_TERMS
from gmdh_compile.compiler.targets.c.header import header
from gmdh_compile.compiler.targets.c.schedule import schedule
from gmdh_compile.compiler.targets.c.self_test import self_test
from gmdh_compile.compiler.targets.c.syntax import Strings, unsigned_type, wrapped
from gmdh_compile.compiler.targets.c.units import choose_units, in_units
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Model


def generate(model: Model, options: ExportOptions) -> dict[str, bytes]:
    network, precision, name = model.network, options.precision, options.name
    units = choose_units(network, precision)
    program = lower(in_units(network, units, precision))
    error = None
    if precision == "fixed":
        program, error = fixed_point(network, program, units)
    strings = Strings(name)
    tables = categories(network.columns, program.columns, units.inputs, precision)
    steps = schedule(program, precision, name)
    labels = network.target.labels if isinstance(network.target, ClassTarget) else ()
    source = render(
        "c/model.c.j2",
        m=name,
        precision=precision,
        program=program,
        schedule=steps,
        ops={node.op for step in program.steps if isinstance(step, Map) for node in step.kernel.walk()},
        outputs=wrapped(program.outputs),
        categories=tables,
        count_type=unsigned_type(tables.largest),
        levels=wrapped(tables.levels),
        words=[(position, strings(word), code) for position, word, code in tables.words],
        input_names=[strings(column.name) for column in network.columns],
        class_names=[strings(str(label)) for label in labels],
        long_texts=strings.arrays,
        self_test=self_test(network, units, options) if options.self_test else None,
        exp2_terms=wrapped(EXP2_TERMS),
    )
    return {
        f"{name}.h": header(model, options, units, program.n_slots, steps, error),
        f"{name}.c": source,
    }
