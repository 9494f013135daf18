"""float32 and fixed point: offsets, scales, stated errors and refusals."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.offsets import offset_for
from gmdh_compile.compiler.targets.c.fixed import arithmetic
from gmdh_compile.compiler.targets.c.fixed.program import to_integers
from gmdh_compile.compiler.targets.c.units import choose_units, in_units
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import NumberColumn, NumberTarget, NumericCategories
from gmdh_compile.network.encodings import NUMBER_ENCODINGS
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.tables.table import Block
from tests.c.building import agreeing_answers, execute, export, hard_rows, run_main, varied_model
from tests.support.networks import model_of, neuron_of, predicted, random_model

NOON = 1_750_000_000.0


def model_of_one_column(low, high, neurons=(), answer=0.0):
    """The last node, which lies in [-1, 1], plus `answer`."""
    middle = (low + high) / 2
    feature = Feature("scaled", 0, (low + (high - low) / 4, low, high, middle, 2 / (high - low)))
    head = Head((len(neurons),), ((1.0,),), (answer,), "none", (answer - 1, answer + 1))
    target = NumberTarget("y", answer - 1, answer + 1, answer, 0.5)
    return model_of(Network((NumberColumn("t", low, high),), target, (feature,), tuple(neurons), head))


@pytest.mark.parametrize(
    ("low", "high", "offset"),
    [
        (0, 1e12, 0),
        (1990, 2020, 0),
        (5, 5, 0),
        (NOON, NOON + 3600, NOON + 2000),
        (NOON, NOON + 3.2e7, 1_770_000_000),
        (-93.692, -93.688, -93.69),
    ],
)
def test_only_a_column_that_needs_an_offset_has_one(low, high, offset):
    assert offset_for(low, high) == offset


@pytest.mark.parametrize("precision", ["float32", "fixed"])
def test_timestamps_keep_their_seconds(precision, tmp_path):
    model = model_of_one_column(NOON, NOON + 100, answer=NOON)
    rows = Block(0, 6, {"t": NOON + np.array([0, 1, 100, -1, 101, np.nan])})
    answers = agreeing_answers(model, rows, tmp_path, precision=precision, self_test=True)
    assert answers.values[:, 0] - NOON == pytest.approx([-1, -0.98, 1, -1, 1, -0.5], abs=1e-6)
    assert answers.unfamiliar.tolist() == [0, 0, 0, 1, 1, 0]
    assert "#define model_offset_t 1750000000\n" in (tmp_path / "model.h").read_text()


@pytest.mark.parametrize("precision", ["float32", "fixed"])
def test_numeric_categories_take_an_offset_too(precision, tmp_path):
    network = random_model(0).network
    days = NumericCategories("grade", (20250101.0, 20250102.0, 20250103.0))
    model = model_of(replace(network, columns=tuple(days if c.name == "grade" else c for c in network.columns)))
    agreeing_answers(model, hard_rows(model), tmp_path, precision=precision, self_test=True)


@pytest.mark.parametrize("precision", ["float32", "fixed"])
@pytest.mark.parametrize(("low", "high"), [(0.1, 0.7), (-1 / 3, 2 / 3), (1e-20, 3e-20), (-7e25, 1e24)])
def test_the_ends_of_a_range_stay_familiar(low, high, precision, tmp_path):
    rows = Block(0, 4, {"t": np.array([low, high, 2 * low - high, 2 * high - low])})
    answers = agreeing_answers(model_of_one_column(low, high), rows, tmp_path, precision=precision)
    assert answers.unfamiliar.tolist() == [0, 0, 1, 1]


def test_float64_keeps_coefficients_as_floats_where_that_is_exact(tmp_path):
    full = random_model(0, neurons=128)
    neurons = tuple(replace(n, params=tuple(np.float32(n.params).tolist())) for n in full.network.neurons)
    short, rows = model_of(replace(full.network, neurons=neurons)), hard_rows(full)
    sizes = []
    for model in (full, short):
        answers = agreeing_answers(model, rows, tmp_path)
        assert (answers.values == predicted(model, rows).values).all()
        sizes.append(answers.size)
    assert sizes[1] < sizes[0] - 2000


def test_float32_refuses_a_number_beyond_its_range(tmp_path):
    with pytest.raises(InputError, match=r"e\+\d\d, which float32 cannot"):
        export(model_of_one_column(0, 1e50), tmp_path, precision="float32")


def test_float32_exp_and_log_are_good_to_the_last_digits(tmp_path):
    export(varied_model(), tmp_path, precision="float32")
    (tmp_path / "model.c").rename(tmp_path / "inside.c")
    (tmp_path / "model.c").touch()
    body = """
        double worst = 0;
        for (float a = -80; a < 80; a += 0.003f) {
            worst = fmax(worst, fabs(model_exp(a) / exp(a) - 1));
            worst = fmax(worst, fabs(model_log(expf(a)) / log(expf(a)) - 1));
        }
        printf("%g", worst)
    """
    assert float(run_main(tmp_path, body, includes='#include "inside.c"')) < 3e-7


@pytest.mark.parametrize(
    ("seed", "classes", "link"),
    [(0, 0, "none"), (1, 2, "logistic"), (2, 6, "logistic"), (3, 2, "share"), (4, 3, "share")],
)
def test_fixed_point_keeps_near_the_error_that_its_header_states(seed, classes, link, tmp_path):
    model = random_model(seed, neurons=64, classes=classes, link=link, neuron=neuron_of(*FUNCTIONS))
    if link == "share":
        # When every score is down at a millionth, their shares turn on the last bit, and export refuses.
        model = model_of(replace(model.network, head=replace(model.network.head, bounds=(1e-4, 1.0))))
    assert {feature.encoding for feature in model.network.features} >= set(NUMBER_ENCODINGS)
    rows = hard_rows(model, 2000)
    answers = agreeing_answers(model, rows, tmp_path, precision="fixed")
    stated = float(re.search(r"by at most (\S+)\.\n", (tmp_path / "model.h").read_text())[1])
    assert stated / 100 < abs(answers.values - predicted(model, rows).values).max() < 2 * stated


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_input_overflows_and_the_exporter_knows_every_bit(classes, tmp_path):
    """The exporter's copy of the arithmetic has 64 bits, so any wrapping in C would show as a difference."""
    network = random_model(7, neurons=48, classes=classes, categories=False, neuron=neuron_of(*FUNCTIONS)).network
    units = choose_units(network, "fixed")
    program = to_integers(lower(in_units(network, units, "fixed")), units.output.scale)
    rng, shape = np.random.default_rng(0), (len(network.columns), 3000)
    ends = rng.choice([-(2**31), 1 - 2**31, 0, 2**31 - 1], shape)
    inside = np.array([rng.integers(column.low, column.high, shape[1]) for column in program.columns])
    x = np.choose(rng.integers(3, size=shape), [ends, inside, rng.integers(-(2**31), 2**31, shape)])
    x.T.astype(np.int32).tofile(tmp_path / "rows")
    export(model_of(network), tmp_path, precision="fixed")
    body = """
        model_real x[model_n_inputs], out[model_n_outputs];
        for (FILE *rows = fopen("rows", "rb"); fread(x, sizeof x, 1, rows);) {
            printf("%d ", model_predict(x, out));
            for (int k = 0; k < model_n_outputs; k++) printf("%d ", out[k]);
        }
    """
    printed = run_main(tmp_path, body, "-fsanitize=undefined", "-fno-sanitize-recover=all")
    expected = arithmetic.run(program, x)[[program.unfamiliar, *program.outputs]]
    assert list(map(int, printed.split())) == expected.T.ravel().tolist()


def test_fixed_point_source_has_no_floating_point(tmp_path):
    export(varied_model(), tmp_path, precision="fixed", self_test=True)
    code = execute(tmp_path, "gcc", "-fpreprocessed", "-dD", "-E", "-P", "-w", "model.h", "model.c")
    assert "model_predict" in code
    assert not re.search(r"\b(float|double)\b|\d\.\d", re.sub(r'"[^"\n]*"', "", code))


def test_fixed_point_takes_large_coefficients_and_a_long_tail(tmp_path):
    column = NumberColumn("income", 0.0, 5e6)
    features = (Feature("squashed", 0, (300.0, 0.0, 5e6, -200.0, -400.0, 1.0)),)
    neurons = (
        Neuron("quadratic2", (0, 0), (0.3, 40.0, -38.0, 310.0, -290.0, -21.0), (-1.0, 1.0)),
        Neuron("quadratic2", (0, 1), (0.0, 200.0, -90.0, 3.0, 1.0, -2.0), (-1.0, 1.0)),
    )
    head = Head((0, 1, 2), ((1.0, 1.0, 1.0),), (0.0,), "none", (-3.0, 3.0))
    model = model_of(Network((column,), NumberTarget("y", -3.0, 3.0, 0.0, 1.0), features, neurons, head))
    rows = Block(0, 3000, {"income": np.geomspace(0.01, 5e6, 3000).round(2)})
    agreeing_answers(model, rows, tmp_path, precision="fixed")


DOUBLING = [Neuron("quadratic1", (k,), (-1.0, 0.0, 2.0), (-1.0, 1.0)) for k in range(30)]
SQUARING = [Neuron("product", (k, k), (1.0, 1e3), None) for k in range(12)]


@pytest.mark.parametrize(
    ("neurons", "reason"),
    [
        (DOUBLING, r"rounding moves its answer by \S+, and the limit is 0.00025"),
        (SQUARING, "more than 32 bits"),
        ([Neuron("asymptotic", (0,), (0.0, 1.0, 1 + 1e-12), (-1.0, 1.0))], "divisors can come too near to zero"),
        ([Neuron("log", (0,), (0.0, 1.0, 1 + 1e-12), (-1.0, 1.0))], "logarithm"),
    ],
)
def test_fixed_point_refuses_with_the_reason(neurons, reason, tmp_path):
    with pytest.raises(InputError, match=f"no fixed-point form: .*{reason}"):
        export(model_of_one_column(-1.0, 1.0, neurons), tmp_path, precision="fixed")


@pytest.mark.parametrize("precision", ["float64", "float32", "fixed"])
def test_the_self_test_notices_a_wrong_build(precision, tmp_path):
    export(random_model(0), tmp_path, precision=precision, self_test=True)
    source = tmp_path / "model.c"
    source.write_text(source.read_text().replace("return a > b ? a : b;", "return a < b ? a : b;"))
    assert run_main(tmp_path, 'printf("%d", model_self_test())') == "8"
