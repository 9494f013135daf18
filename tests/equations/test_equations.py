import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gmdh_compile import InputError
from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.targets.equations import equations
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, TextCategories
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.tables.coding import code_block
from gmdh_compile.tables.table import Text
from tests.support.equations import evaluate
from tests.support.networks import model_of, random_model, random_rows

AWKWARD = [
    "N(1)",
    "N",
    "clamp",
    "a b",
    'say "hi"',
    "a}b|c",
    "x^2",
    "1",
    "1e5",
    "true",
    "line\nbreak",
    "# =",
    "名前",
    "\\",
]
TARGET = NumberTarget("y", 0.0, 9.0, 5.0, 2.0)


def assert_text_predicts(model, n_rows=25):
    block, text, target = random_rows(model, 1, n_rows), equations(model), model.network.target
    expected = run(lower(model.network), code_block(model.network.columns, block)).values
    cells = {
        name: [column.words[k] for k in column.positions] if isinstance(column, Text) else column.tolist()
        for name, column in block.cells.items()
    }
    if isinstance(target, ClassTarget):
        labels = target.labels[1:] if len(target.labels) == 2 else target.labels
        keys, spread = [(target.name, label) for label in labels], 1
    else:
        keys, spread = [target.name], target.spread
    for row in range(n_rows):
        defined = evaluate(text, {name: values[row] for name, values in cells.items()})
        assert list(defined)[-1] == keys[-1]
        assert [defined[key] for key in keys] == pytest.approx(expected[row, -len(keys) :], abs=1e-12 * spread)


def body(text):
    return [line for line in text.splitlines() if line and line[0] not in "#%"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("classes", "link"), [(0, "none"), (2, "logistic"), (2, "share"), (4, "logistic"), (4, "share")]
)
def test_the_text_evaluates_to_the_prediction(seed, classes, link):
    assert_text_predicts(random_model(seed, classes=classes, link=link))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("sign", [1, -1])
def test_every_function_is_printed_from_its_formula(function, sign):
    formula = FUNCTIONS[function]
    columns = tuple(NumberColumn(name, 0.0, 1.0) for name in "uvw")
    features = tuple(Feature("scaled", k, (0.5, 0.0, 1.0, -3.0, 1.0)) for k in range(3))
    params = sign * np.random.default_rng(0).uniform(0.1, 1, formula.n_params) * (-1) ** np.arange(formula.n_params)
    neuron = Neuron(function, (2, 0, 1)[: formula.n_inputs], tuple(params.tolist()), (-999.0, 999.0))
    head = Head((3,), ((-1.0,),), (0.0,), "none", None)
    assert_text_predicts(model_of(Network(columns, TARGET, features, (neuron,), head)))


def test_a_lookup_is_a_sum_of_indicators():
    column = TextCategories("town", (("Ely",), ("St Ives", "st ives")))
    head = Head((0,), ((1.0,),), (0.0,), "none", None)
    model = model_of(Network((column,), TARGET, (Feature("lookup", 0, (0.0, -1.5, 2.0, 3.0)),), (), head))
    assert body(equations(model))[0] == "Z(town) = -1.5*town{St Ives|st ives} + 2*missing(town) + 3*unseen(town)"


def renamed(words):
    """A model whose columns, categories and labels are these words."""
    model = random_model(5, neurons=3, classes=3, numbers=2)
    network = model.network
    columns = [replace(column, name=word) for column, word in zip(network.columns, words, strict=False)]
    columns[2] = replace(columns[2], levels=((words[0], words[1]), (words[2],), (words[3],)))
    return model_of(replace(network, columns=tuple(columns), target=ClassTarget(words[5], tuple(sorted(words[:3])))))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(min_size=1).filter(str.strip), min_size=6, max_size=6, unique=True))
def test_users_text_stays_text(words):
    model = renamed(words)
    assert_text_predicts(model, n_rows=8)
    latex = "\n".join(body(equations(model, latex=True)))
    commands = {"begin", "end", "text", "operatorname", "cdot", "times", "quad"}
    commands |= {f"text{name}" for name in ("backslash", "asciicircum", "asciitilde", "bar", "less", "greater")}
    assert set(re.findall(r"\\([a-zA-Z]+|.)", latex)) <= commands | set("\\#$%&_{}")
    unescaped = re.sub(r"\\.", "", latex)
    assert not set(unescaped) & set("#$%_~")
    assert unescaped.count("{") == unescaped.count("}")


@pytest.mark.parametrize(
    ("labels", "last"),
    [((False, True), "y{true}"), ((0, 1), "y{1}"), (("0", "1"), 'y{"1"}'), (("1st", "2nd"), "y{2nd}")],
)
def test_a_label_shows_its_type(labels, last):
    network = replace(random_model(0, classes=2).network, target=ClassTarget("y", labels))
    assert body(equations(model_of(network)))[-1].startswith(f"{last} = ")


def small_model():
    columns = (TextCategories("Sex", (("Female",), ("Male",))), NumberColumn("year", 2001.25, 2010.5))
    features = (Feature("level", 0, (1.0,)), Feature("scaled", 1, (2006.0, 2001.25, 2010.5, 2005.8125, 0.25)))
    neuron = Neuron("quadratic2", (0, 1), (0.650821, -2.0, 1.0004, 0.0, 1.5e-7, 0.048843), (-1.0, 1.0))
    return model_of(Network(columns, TARGET, features, (neuron,), Head((2,), ((3.0,),), (5.0,), "none", (0.0, 9.0))))


def test_the_notation():
    text = equations(small_model())
    assert "rounded" not in text
    assert body(text) == [
        "Z(year) = (clamp(fill(year, 2006), 2001.25, 2010.5) - 2005.8125)*0.25",
        "N(1) = clamp(0.650821 - 2*Sex{Male} + 1.0004*Z(year) + 1.5e-07*Z(year)^2 + 0.048843*Sex{Male}*Z(year), -1, 1)",
        "y = clamp(5 + 3*N(1), 0, 9)",
    ]


def test_rounding_is_stated_and_keeps_what_tells_years_apart():
    text = equations(small_model(), digits=3)
    assert "rounded to 3 significant digits" in text
    assert body(text)[:2] == [
        "Z(year) = (clamp(fill(year, 2006), 2001.2, 2010.5) - 2005.8)*0.25",
        "N(1) = clamp(0.651 - 2*Sex{Male} + 1.00*Z(year) + 1.5e-07*Z(year)^2 + 0.0488*Sex{Male}*Z(year), -1, 1)",
    ]


def test_latex():
    exact, rounded = equations(small_model(), latex=True), equations(small_model(), latex=True, digits=3)
    assert body(exact)[-2] == r"\text{y} &= \operatorname{clamp}(5 + 3 \cdot \operatorname{N}(1), 0, 9)"
    assert r"1.5 \times 10^{-7} \cdot \operatorname{Z}(\text{year})^{2}" in exact
    assert r"\text{y} &\approx" in rounded


@pytest.mark.parametrize("digits", [0, -1, 18, 2.5, "3"])
def test_bad_digits_are_refused(digits):
    with pytest.raises(InputError, match="digits"):
        equations(small_model(), digits=digits)
