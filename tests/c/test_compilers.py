"""The generated code under the compilers and flags that users bring."""

import pytest

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.verify.engines.c import Toolchain
from tests.c.building import PRECISIONS, WARNINGS, agreeing_answers, execute, export, hard_rows, run_main, varied_model
from tests.support.networks import predicted, random_model

SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow,float-divide-by-zero", "-fno-sanitize-recover=all"]


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    "command",
    ["gcc -std=c99 -O2", "clang -std=c99 -O2", "g++ -x c++ -std=c++11 -O0", "clang++ -x c++ -std=c++20 -Os"],
)
def test_it_is_warning_free_c_and_cpp(command, precision, tmp_path):
    model, tools = varied_model(), Toolchain([*command.split(), *WARNINGS], ["gcc"])
    agreeing_answers(model, hard_rows(model), tmp_path, tools, precision=precision, self_test=True)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_sanitizers_find_nothing(compiler, precision, tmp_path):
    model = varied_model()
    tools = Toolchain([compiler, *SANITIZERS], [compiler, "-fsanitize=address,undefined"])
    agreeing_answers(model, hard_rows(model), tmp_path, tools, precision=precision, self_test=True)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_missing_values_and_infinities_survive_fast_math(compiler, precision, tmp_path):
    model, tools = varied_model(), Toolchain([compiler, "-O3", "-ffast-math"], ["gcc"])
    agreeing_answers(model, hard_rows(model), tmp_path, tools, precision=precision, self_test=True)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_float64_stays_exact_where_the_processor_can_fuse(compiler, tmp_path):
    model = random_model(0, neurons=128)
    rows, tools = hard_rows(model), Toolchain([compiler, "-O3", "-march=native"], ["gcc"])
    assert (agreeing_answers(model, rows, tmp_path, tools).values == predicted(model, rows).values).all()


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("command", ["gcc -fopt-info-vec=report", "clang -foptimization-record-file=report"])
def test_the_batch_vectorises_every_kernel(command, precision, tmp_path):
    export(random_model(0, categories=False), tmp_path, precision=precision)
    # Older versions of gcc vectorise only from -O3.
    execute(tmp_path, *command.split(), "-O3", "-c", "model.c")
    report = (tmp_path / "report").read_text()
    kernels = (tmp_path / "model.c").read_text().count("void model_kernel")
    assert report.count("loop vectorized") + report.count("vectorized loop") > kernels > 5


@pytest.mark.parametrize("precision", PRECISIONS)
def test_every_symbol_is_prefixed_and_read_only(precision, tmp_path):
    export(varied_model(), tmp_path, name="pump", precision=precision, self_test=True)
    execute(tmp_path, "gcc", "-fno-pic", "-fno-stack-protector", "-c", "pump.c")
    symbols = [line.split()[-2:] for line in execute(tmp_path, "nm", "pump.o").splitlines()]
    assert {name for kind, name in symbols if kind == "U"} == ({"exp", "log"} if precision == "float64" else set())
    assert {kind.lower() for kind, _ in symbols} - {"u"} == {"t", "r"}
    assert [name for kind, name in symbols if kind != "U" and not name.startswith("pump_")] == []


def test_two_models_share_one_program_and_even_one_file(tmp_path):
    export(varied_model(), tmp_path, self_test=True)
    export(varied_model(0), tmp_path, name="fan", precision="fixed", self_test=True)
    export(varied_model(2), tmp_path, name="pump", precision="float32", self_test=True)
    body = 'printf("%d %d %d", model_self_test(), fan_self_test(), pump_self_test())'
    assert run_main(tmp_path, body, "-Werror", includes='#include "pump.c"\n#include "fan.c"') == "0 0 0"


STACK_GAUGE = """
#include <pthread.h>
#include <string.h>
static _Alignas(4096) unsigned char stack[1 << 20];
static model_real x[70 * model_n_inputs], out[70 * model_n_outputs];
static unsigned char *top;

static void *call(void *batch)
{
    top = __builtin_frame_address(0);
    if (batch) model_predict_batch(x, 70, out, NULL);
    else model_predict(x, out);
    return NULL;
}

static long depth(void *batch)
{
    pthread_attr_t attributes;
    pthread_t thread;
    unsigned char *deepest = stack;
    memset(stack, 0xa5, sizeof stack);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    pthread_create(&thread, &attributes, call, batch);
    pthread_join(thread, NULL);
    while (*deepest == 0xa5) deepest++;
    return top - deepest;
}
"""


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-Os -Dmodel_block_rows=1"])
def test_the_stated_stack_bounds_hold(flags, precision, tmp_path):
    export(random_model(1, neurons=400, classes=3), tmp_path, precision=precision)
    body = 'printf("%ld %ld %ld %ld", depth(NULL), (long)model_stack_bytes, depth(x), (long)model_batch_stack_bytes)'
    # Binding exp() on its first call would add the dynamic linker's own stack.
    printed = run_main(tmp_path, body, *flags.split(), "-pthread", "-Wl,-z,now", includes=STACK_GAUGE)
    row, row_bound, batch, batch_bound = map(int, printed.split())
    assert row_bound / 2 < row <= row_bound
    assert batch_bound / 4 < batch <= batch_bound < 80_000


@pytest.mark.parametrize("precision", PRECISIONS)
def test_every_export_is_the_same_bytes(precision):
    options = ExportOptions(precision=precision, self_test=True)
    assert generate(varied_model(), "c", options) == generate(varied_model(), "c", options)
