"""What callers can pass, and what comes back."""

import pytest
from hypothesis import given
from msgspec.structs import replace

from gmdh_compile.compiler.targets.c.syntax import identifiers
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, NumericCategories, TextCategories
from gmdh_compile.network.graph import Feature, Head
from gmdh_compile.verify.engines.c import Toolchain
from tests.c.building import PRECISIONS, WARNINGS, agreeing_answers, export, hard_rows, run_main
from tests.support.names import named_model, named_models, quick
from tests.support.networks import model_of, random_model, random_rows

SANITIZED = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
STRICT = Toolchain(["gcc", "-std=c99", *WARNINGS], ["gcc", "-std=c99", "-Wall", "-Werror"])


def model_of_categories(*columns):
    """Its answer is the sum of the columns' codes."""
    features = tuple(
        Feature("lookup", k, tuple(map(float, range(column.unseen_code + 1)))) for k, column in enumerate(columns)
    )
    head = Head(tuple(range(len(columns))), ((1.0,) * len(columns),), (0.0,), "none", None)
    return model_of(replace(random_model(0).network, columns=columns, features=features, neurons=(), head=head))


def codes_of(folder, values):
    """The code and the unfamiliar count of each C expression, as the only input of `model_of_categories`."""
    scale = "#ifndef model_output_scale\n#define model_output_scale 1\n#endif"
    show = 'printf("%.0f %d\\n", 1.0 * y / model_output_scale, n)'
    calls = [f"x = {value}; n = model_predict(&x, &y); {show}" for value in values]
    printed = run_main(folder, "model_real x, y; int n; " + "; ".join(calls), *SANITIZED, includes=scale)
    return [tuple(map(int, line.split())) for line in printed.splitlines()]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_text_matches_exactly_and_any_other_value_is_safe(precision, tmp_path):
    export(model_of_categories(TextCategories("c", (("b", "B "), ("é",), ("NA",)))), tmp_path, precision=precision)
    missing, unseen = (3, 0), (4, 1)
    texts = {'"b"': (0, 0), '"B "': (0, 0), '"é"': (1, 0), '"NA"': (2, 0), '"B"': unseen, '"b "': unseen}
    texts |= {"NULL": missing, '""': missing, r'" \t\r\n\302\240"': missing, r'"\302"': unseen}
    cases = {f"model_category(0, {text})": code for text, code in texts.items()}
    cases |= {"model_missing": missing, 'model_category(1, "b")': unseen, 'model_category(-1, "b")': unseen}
    invalid = ["-1", "3", "4", "2000000000"] + ([] if precision == "fixed" else ["0.5", "1e30", "-INFINITY"])
    cases |= dict.fromkeys(invalid, unseen)
    assert dict(zip(cases, codes_of(tmp_path, cases), strict=True)) == cases


@pytest.mark.parametrize("precision", PRECISIONS)
def test_numeric_categories_can_be_given_as_text(precision, tmp_path):
    export(model_of_categories(NumericCategories("c", (-0.07, 0.0, 1.0, 2.5, 1200.0))), tmp_path, precision=precision)
    spellings = {
        (0, 0): ["-0.07", "-.070", "-7e-2"],
        (1, 0): ["0", "-0.0", "000", "0e5", "FALSE"],
        (2, 0): ["1", "+1.", "1.000", "true ", "1." + "0" * 60],
        (3, 0): ["2.5", " 02.50\\t", "+.25E1", "25e-001"],
        (4, 0): ["1200", "1.2e+3", "1200.00"],
        (5, 0): ["", "NA", " n/a ", "NaN", "Null", "?"],
        (6, 1): ["0.07", "12", "2.5.", "2,5", "1 1", "1e", ".", "-", "na na", "1e99999999999", "1" * 99, "x" * 99],
    }
    expected = {text: code for code, texts in spellings.items() for text in texts}
    found = codes_of(tmp_path, [f'model_category(0, "{text}")' for text in expected])
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize(("precision", "one"), [("float64", 1), ("fixed", 10**9)])
def test_booleans_can_be_given_as_text(precision, one, tmp_path):
    export(random_model(0), tmp_path, precision=precision)
    calls = [f'printf("%.0f ", 1.0 * model_category(model_input_member, "{text}"))' for text in ("True", "false", "1")]
    assert run_main(tmp_path, "; ".join(calls)).split() == [str(one), "0", str(one)]


def test_thousands_of_categories(tmp_path):
    words = TextCategories("word", tuple((f"w{k * 7919 % 5000}",) for k in range(5000)))
    model = model_of_categories(words, NumericCategories("number", tuple(k / 4 for k in range(300))))
    agreeing_answers(model, hard_rows(model), tmp_path)


def test_a_batch_writes_only_its_own_rows(tmp_path):
    export(random_model(0, classes=3), tmp_path)
    body = """
        for (size_t rows = 0; rows < 70; rows++) {
            model_real *x = calloc(rows * model_n_inputs, sizeof *x), *out = malloc(rows * 3 * sizeof *out), one[3];
            model_predict_batch(x, rows, out, NULL);
            if (rows && (model_predict(x, one), memcmp(one, out + 3 * rows - 3, sizeof one))) puts("differs");
            free(x), free(out);
        }
        model_predict_batch(NULL, 0, NULL, NULL)
    """
    assert run_main(tmp_path, body, *SANITIZED, includes="#include <stdlib.h>\n#include <string.h>") == ""


def test_a_tie_goes_to_the_first_class(tmp_path):
    network = random_model(0, classes=3).network
    export(model_of(replace(network, target=ClassTarget("kind", (-1, 5, 20)))), tmp_path)
    body = """
        const model_real out[] = {0.2, 0.4, 0.4};
        printf("%s %d", model_class_names[model_class(out)], model_class_names[3] == NULL)
    """
    assert run_main(tmp_path, body) == "5 1"


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(("classes", "link"), [(0, "none"), (2, "share")])
def test_a_constant_model(classes, link, precision, tmp_path):
    network = random_model(0, classes=classes, link=link).network
    model = model_of(replace(network, head=replace(network.head, inputs=(), weights=((),))))
    agreeing_answers(model, hard_rows(model), tmp_path, precision=precision, self_test=True)


def test_a_wide_model_of_many_classes(tmp_path):
    model = random_model(0, neurons=100, numbers=1000, classes=40)
    agreeing_answers(model, random_rows(model, 0, 40), tmp_path)


@quick(25)
@given(named_models)
def test_names_stay_text(tmp_path_factory, model):
    agreeing_answers(model, hard_rows(model, 5), tmp_path_factory.mktemp("names"), STRICT)


def test_text_too_long_for_a_literal(tmp_path):
    long = "語" * 1400
    model = named_model([long, *"bcdefg"], [long, "x", "y", "z"], [long, "short"])
    agreeing_answers(model, hard_rows(model, 5), tmp_path, STRICT)


def test_input_constants_are_readable_and_distinct():
    names = ["Größe (m)", "a b", "a.b", "a_b_2", "names", "名前", "5", "__x__"]
    assert identifiers(names) == ["Gro_e_m", "a_b", "a_b_2", "a_b_2_3", "names_4", "5", "5_6", "x"]


@pytest.mark.parametrize("position", range(3))
def test_a_nul_character_is_refused_by_name(position, tmp_path):
    parts = [list("abcdefg"), list("wxyz"), list("pq")]
    parts[position][0] = "a\0b"
    with pytest.raises(InputError, match=r'NUL character in "a\\u0000b"'):
        export(named_model(*parts), tmp_path)


def test_categories_that_float32_cannot_tell_apart_are_refused_by_name(tmp_path):
    model = model_of_categories(NumericCategories("part", (1.0, 123456789.0, 123456790.0)))
    with pytest.raises(InputError, match="categories of 'part' are too close"):
        export(model, tmp_path, precision="float32")
