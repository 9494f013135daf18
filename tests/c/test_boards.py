"""Cross-compiled for Cortex-M, and run in QEMU."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from gmdh_compile.verify.engines.c import Toolchain
from tests.c.building import (
    CORTEX_M0,
    CORTEX_M4F,
    PRECISIONS,
    WARNINGS,
    agreeing_answers,
    execute,
    export,
    hard_rows,
    varied_model,
)
from tests.support.engines import need_program
from tests.support.networks import random_model

GCC = "arm-none-eabi-gcc"
EXAMPLE = Path(__file__).parents[2] / "examples" / "c"
# Switches any FPU on, and then starts newlib, whose files are the host's.
STARTUP = """
void _start(void);
static void reset(void)
{
#ifdef __ARM_FP
    *(volatile unsigned *)0xe000ed88 |= 0xf << 20;
#endif
    _start();
}
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset};
"""


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    ("processor", "board"),
    [(["-mcpu=cortex-m3", "-mthumb"], "mps2-an385"), (CORTEX_M4F, "mps2-an386")],
    ids=["no FPU", "FPU"],
)
def test_a_board_matches_the_host(processor, board, precision, tmp_path):
    (tmp_path / "startup.c").write_text(STARTUP)
    tools = Toolchain(
        [GCC, *processor, *WARNINGS, "-Os"],
        [GCC, *processor, "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", "startup.c"],
        ["qemu-system-arm", "-M", board, "-display", "none", "-semihosting", "-kernel"],
    )
    model = varied_model()
    rows, options = hard_rows(model), {"precision": precision, "self_test": True}
    on_board = agreeing_answers(model, rows, tmp_path, tools, **options)
    on_host = agreeing_answers(model, rows, tmp_path, **options)
    # Only float64 calls the C library, for exp and log.
    assert abs(on_board.values - on_host.values).max() <= (1e-14 if precision == "float64" else 0)
    assert (on_board.unfamiliar == on_host.unfamiliar).all()


@pytest.mark.parametrize(
    ("precision", "processor", "helpers"),
    [
        ("float32", CORTEX_M4F, ""),
        ("float32", CORTEX_M0, r"__aeabi_(f(add|sub|mul|div|cmp\w+|2iz)|u?i2f|u?idiv(mod)?)|__gnu_thumb1_case_\w+"),
        ("fixed", CORTEX_M0, r"__aeabi_(l(mul|asr|lsl|lsr|divmod)|u?idiv(mod)?)|__gnu_thumb1_case_\w+"),
    ],
)
def test_it_needs_no_library_and_no_doubles(precision, processor, helpers, tmp_path):
    export(varied_model(), tmp_path, precision=precision, self_test=True)
    execute(tmp_path, GCC, *processor, "-Os", "-c", "model.c")
    needed = execute(tmp_path, "arm-none-eabi-nm", "--undefined-only", "model.o").split()[1::2]
    assert [name for name in needed if not re.fullmatch(helpers, name)] == []


def test_32_neurons_in_float32_fit_3_kb(tmp_path):
    export(random_model(0, neurons=32, numbers=8, categories=False), tmp_path, precision="float32")
    execute(tmp_path, GCC, *CORTEX_M4F, "-Os", "-nostartfiles", "-Wl,-e,model_predict", "model.c", "-o", "image")
    flash, data, bss = map(int, execute(tmp_path, "arm-none-eabi-size", "image").splitlines()[1].split()[:3])
    assert flash < 3000
    assert data == bss == 0


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "c", ignore=shutil.ignore_patterns("build"))


def test_the_example_program(example):
    need_program("cc")
    # At 25 degrees, lot A gives 2,150 counts for 100 kPa.
    printed = execute(example, "make", "run", f"PYTHON={sys.executable}")
    assert float(re.search(r"^(\S+) kPa, 0 unfamiliar$", printed, re.MULTILINE)[1]) == pytest.approx(100, abs=1)
    assert execute(example, example / "build" / "pressure", "9999", "?", "D").endswith("kPa, 2 unfamiliar\n")


def test_the_example_firmware(example):
    need_program(GCC), need_program("qemu-system-arm")
    # QEMU prints to standard error.
    printed = execute(example, "sh", "-c", 'make emulate "PYTHON=$0" 2>&1', sys.executable)
    assert int(re.search(r"self-test passed\n(\d+) Pa, 0 unfamiliar\n", printed)[1]) == pytest.approx(1e5, abs=1e3)
