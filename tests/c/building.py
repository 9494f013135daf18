"""Export a model as C, and build and run it in the ways that the tests need."""

import subprocess

import numpy as np

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.tables.coding import code_block
from gmdh_compile.verify.comparison import compare
from gmdh_compile.verify.edge_rows import with_edge_rows
from gmdh_compile.verify.engines.c import Toolchain, score
from gmdh_compile.verify.trial import Trial
from tests.support.engines import need_program
from tests.support.networks import neuron_of, predicted, random_model, random_rows

PRECISIONS = ["float64", "float32", "fixed"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wdouble-promotion", "-Werror"]
CORTEX_M0 = ["-mcpu=cortex-m0", "-mthumb"]
CORTEX_M4F = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]


def varied_model(classes=3):
    """Every neuron function, encoding and kind of column."""
    return random_model(5, neurons=2 * len(FUNCTIONS), classes=classes, neuron=neuron_of(*FUNCTIONS))


def hard_rows(model, n_rows=70):
    return with_edge_rows(model.network.columns, random_rows(model, 0, n_rows))


def export(model, folder, **options):
    options = ExportOptions(**options)
    for name, content in generate(model, "c", options).items():
        (folder / name).write_bytes(content)
    return options


def execute(folder, program, *arguments):
    """The standard output. `program` is a tool's name, or the path of something built."""
    program = need_program(program) if isinstance(program, str) else program
    done = subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True, input="", timeout=120)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def run_main(folder, body, *flags, includes=""):
    """What a program with these statements prints, when linked with the exported model."""
    headers = '#include "model.h"\n#include <math.h>\n#include <stdio.h>\n'
    (folder / "main.c").write_text(f"{headers}{includes}\nint main(void) {{ {body}; return 0; }}\n", encoding="utf-8")
    execute(folder, "gcc", *flags, "main.c", "model.c", "-o", "main", "-lm")
    return execute(folder, folder / "main")


def agreeing_answers(model, rows, folder, tools=None, **options):
    """Checks that both functions match `predict` as `verify` demands, and returns the batch's answers."""
    tools = tools or Toolchain(["gcc", *WARNINGS, "-O1"], ["gcc"])
    for command in (tools.compile, tools.link, tools.emulate):
        if command:
            need_program(command[0])
    options = export(model, folder, **options)
    program, both = lower(model.network), score(Trial(model, options, folder, rows), tools)
    for answers in both:
        found = compare(program, code_block(program.columns, rows), predicted(model, rows), answers, options.precision)
        assert not found.wrong.any(), f"rows {np.flatnonzero(found.wrong)}: {found.example}"
    return both[0]
