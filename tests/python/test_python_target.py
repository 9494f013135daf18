import ast
import math
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from msgspec.structs import replace

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, NumericCategories, TextCategories
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network
from tests.support.names import named_models, quick
from tests.support.networks import dicts_of, model_of, neuron_of, predicted, random_model, random_rows

MISSING, UNSEEN = -1.0, -2.0


def source_of(model):
    return generate(model, "python", ExportOptions())["model.py"]


def module_of(model):
    names = {}
    exec(compile(source_of(model), "model.py", "exec"), names)
    return SimpleNamespace(**names)


def echo(column):
    """A module that predicts its one column's number or code."""
    if isinstance(column, NumberColumn):
        feature = Feature("scaled", 0, (MISSING, -100.0, 100.0, 0.0, 1.0))
    else:
        feature = Feature("lookup", 0, (*map(float, range(len(column.levels))), MISSING, UNSEEN))
    head = Head((0,), ((1.0,),), (0.0,), "none", None)
    return module_of(model_of(Network((column,), NumberTarget("y", 0.0, 1.0, 0.5, 1.0), (feature,), (), head)))


NUMBER = NumberColumn("x", 0.0, 10.0)
BOOLEAN = NumberColumn("x", 0.0, 1.0, boolean=True)
GRADES = NumericCategories("x", (1.0, 2.5))
WORDS = TextCategories("x", (("7",), ("NA",), ("red", "Red ")))


@pytest.mark.parametrize("column", [NUMBER, BOOLEAN, GRADES, WORDS])
def test_absent_values_are_missing_and_familiar(column):
    module = echo(column)
    for value in (None, math.nan, np.float32("nan"), Decimal("NaN"), pd.NA, pd.NaT, "", " \t\xa0"):
        assert (module.predict({"x": value}), module.unfamiliar({"x": value})) == (MISSING, 0)


@pytest.mark.parametrize(
    ("column", "values", "expected", "unfamiliar"),
    [
        (NUMBER, ["NA", "n/a", "NaN", " Null ", "?"], MISSING, 0),
        (NUMBER, [2.5, "2.5", " +25e-1\xa0", Decimal("2.5"), Fraction(5, 2), np.float32(2.5)], 2.5, 0),
        (NUMBER, [1, True, np.True_, np.int8(1), "1"], 1, 0),
        (NUMBER, [math.inf, "inf", 10**400, "1e999", 101], 100, 1),
        (BOOLEAN, [True, "true", " TRUE", 1, "1"], 1, 0),
        (BOOLEAN, [False, "False", 0.0], 0, 0),
        (GRADES, [1, 1.0, "1", "1.00", True], 0, 0),
        (GRADES, ["NA"], MISSING, 0),
        (GRADES, [2, "2.6", math.inf], UNSEEN, 1),
        (WORDS, ["red", "Red ", np.str_("red")], 2, 0),
        (WORDS, ["NA"], 1, 0),
        (WORDS, ["7", 7, 7.0], 0, 0),
        (WORDS, ["RED", "red ", "null", "?"], UNSEEN, 1),
    ],
)
def test_raw_values(column, values, expected, unfamiliar):
    module = echo(column)
    for value in values:
        assert (module.predict({"x": value}), module.unfamiliar({"x": value})) == (expected, unfamiliar), value


@pytest.mark.parametrize("value", ["ten", "1,5", "1_0", "٣", "true", "0x10", [1]])
@pytest.mark.parametrize("column", [NUMBER, GRADES])
def test_other_text_in_a_number_column_is_an_error(column, value):
    with pytest.raises(ValueError, match="column 'x' needs a number"):
        echo(column).predict({"x": value})


def test_an_absent_column_is_an_error_and_an_extra_one_is_not():
    assert echo(NUMBER).predict({"x": 3, "other": "?"}) == 3
    with pytest.raises(KeyError, match="x"):
        echo(NUMBER).predict({"X": 3})


@pytest.mark.parametrize("labels", [(False, True), (0, 1), (-0.5, 2.0), ("no", "yes")])
def test_labels_keep_their_type_and_a_tie_goes_to_the_first(labels):
    network = random_model(0, classes=2).network
    head = replace(network.head, inputs=(), weights=((),), biases=(0.0,))
    module = module_of(model_of(replace(network, target=ClassTarget("y", labels), head=head)))
    assert repr(module.predict({"n0": 1})) == repr(labels[0])
    assert repr(module.predict_proba({"n0": 1})) == repr(dict.fromkeys(labels, 0.5))


def test_it_imports_only_math_and_its_usage_example_runs():
    model = random_model(1, neurons=20, classes=3, neuron=neuron_of(*FUNCTIONS))
    source = source_of(model).decode()
    imports = [
        ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert imports == ["from math import exp, log"]
    example = source.partition("#   import model\n")[2].partition("#\n")[0].replace("#   ", "")
    assert example.endswith("model.predict(row)\n")
    names = {"model": module_of(model)}
    exec(example, names)
    assert names["model"].unfamiliar(names["row"]) == 0


def test_a_wide_model_with_many_classes_compiles():
    model = random_model(0, neurons=5, numbers=700, classes=3)
    rows = random_rows(model, 0, 3)
    module = module_of(model)
    values = [list(module.predict_proba(row).values()) for row in dicts_of(rows)]
    np.testing.assert_allclose(values, predicted(model, rows).values, atol=1e-12, rtol=0)


@quick(60)
@given(named_models)
def test_names_are_data(model):
    rows, labels = random_rows(model, 0, 30), model.network.target.labels
    module, expected = module_of(model), predicted(model, rows)
    for k, row in enumerate(dicts_of(rows)):
        assert module.predict_proba(row) == pytest.approx(dict(zip(labels, expected.values[k], strict=True)), abs=1e-12)
        assert (module.predict(row), module.unfamiliar(row)) == (labels[expected.classes[k]], expected.unfamiliar[k])
