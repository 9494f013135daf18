"""Generated C beside LightGBM's through m2cgen and tl2cgen, all compiled with the same flags.

The peer's time is that of the faster of the two, and its size that of the smaller. Neither has a batch function, so
their batch is a loop over rows. CC and CFLAGS choose the compiler and its flags: cc and -O2 by default.
"""

import ctypes
import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import tl2cgen
import treelite
from m2cgen.assemblers import LightGBMModelAssembler
from m2cgen.interpreters import CInterpreter

from benchmarks.scoring.harness import ROWS, Case, Figure, race
from gmdh_compile.arrays import Floats
from gmdh_compile.compiler import evaluate
from gmdh_compile.compiler.lowering import lower

COMPILER = [*shlex.split(os.environ.get("CC", "cc")), *shlex.split(os.environ.get("CFLAGS", "-O2")), "-fPIC"]

# Each caller is compiled apart from the model that it calls, as in a user's program.
CALLER = "#include <stddef.h>\n%s\nvoid run(double *x, size_t rows, size_t width, double *out) { %s }\n"
EACH_ROW = "for (size_t r = 0; r < rows; r++, x += width) "
CALLERS = {
    "batch": CALLER % ('#include "model.h"', "model_predict_batch(x, rows, out, NULL);"),
    "row": CALLER % ('#include "model.h"', EACH_ROW + "model_predict(x, out + r);"),
    "m2cgen": CALLER % ("double score(double *);", EACH_ROW + "out[r] = score(x);"),
    "tl2cgen": CALLER % ('#include "header.h"', EACH_ROW + "out[r] = 0, predict((union Entry *)x, 0, out + r);"),
}


def compiled(source: Path) -> Path:
    """The object file. The peers take a while to compile, so it is kept for as long as the source and flags stay."""
    key = hashlib.sha256(repr(COMPILER).encode() + source.read_bytes()).hexdigest()[:12]
    target = source.with_suffix(f".{key}.o")
    if not target.exists():
        subprocess.run([*COMPILER, "-c", source, "-o", target], check=True)
    return target


def object_bytes(path: Path) -> int:
    """Code and data, without the symbol and relocation tables."""
    report = subprocess.run(["size", path], check=True, capture_output=True, text=True).stdout
    return int(report.splitlines()[1].split()[3])


def scorer(caller: str, model: Path, x: Floats, expected: Floats) -> Callable[[], object]:
    source, library = model.with_name(f"call_{caller}.c"), model.with_suffix(f".{caller}.so")
    source.write_text(CALLERS[caller])
    subprocess.run([*COMPILER, "-shared", "-Wl,-Bsymbolic", source, model, "-o", library, "-lm"], check=True)
    run, out = ctypes.CDLL(str(library)).run, np.empty(len(x))
    arguments = (x.ctypes, *map(ctypes.c_size_t, x.shape), out.ctypes)
    run(*arguments)
    np.testing.assert_allclose(out, expected, rtol=0, atol=1e-9 * expected.std())
    return lambda: run(*arguments)


def write_sources(case: Case) -> tuple[Path, Path, Path]:
    for name, content in case.export("c").items():
        (case.folder / name).write_bytes(content)
    m2cgen, tl2cgen_folder = case.folder / "m2cgen.c", case.folder / "tl2cgen"
    if not m2cgen.exists():
        # m2cgen's own entry point wants the estimator, of which it reads only the booster.
        trees = LightGBMModelAssembler(SimpleNamespace(booster_=case.booster)).assemble()
        m2cgen.write_text(CInterpreter().interpret(trees))
        # Its log would land in the middle of the table.
        with redirect_stdout(sys.stderr):
            tl2cgen.generate_c_code(treelite.frontend.from_lightgbm(case.booster), tl2cgen_folder, params={})
    return case.folder / "model.c", m2cgen, tl2cgen_folder / "main.c"


def measure(case: Case) -> Iterator[Figure]:
    ours, m2cgen, tl2 = map(compiled, write_sources(case))
    our_answers = evaluate.run(lower(case.model.network), case.x.T).values[:, 0]
    peer_answers = case.booster.predict(case.peer_x)
    batch, row, *peers = race(
        scorer("batch", ours, case.x, our_answers),
        scorer("row", ours, case.x, our_answers),
        scorer("m2cgen", m2cgen, case.peer_x, peer_answers),
        scorer("tl2cgen", tl2, case.peer_x, peer_answers),
    )
    yield Figure("C batch", "ns a row", batch / ROWS * 1e9, min(peers) / ROWS * 1e9)
    yield Figure("C, one row", "ns", row / ROWS * 1e9, min(peers) / ROWS * 1e9)
    yield Figure("C object code", "bytes", object_bytes(ours), min(object_bytes(m2cgen), object_bytes(tl2)))
