"""Networks of every kind and size give what `predict` gives."""

import numpy as np
import pytest
from msgspec.structs import replace

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, NumericCategories, TextCategories
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.tables.table import Block, Text
from gmdh_compile.verify.edge_rows import with_edge_rows
from tests.sql.models import deep_model
from tests.support.networks import model_of, neuron_of, random_model, random_rows

NUMBER = NumberTarget("y", -1.0, 1.0, 0.0, 1.0)


def hard_rows(model, n_rows=50):
    return with_edge_rows(model.network.columns, random_rows(model, 0, n_rows))


def sum_of(columns, features, neurons=(), target=NUMBER):
    nodes = len(features) + len(neurons)
    weights = tuple(np.random.default_rng(0).uniform(0.1, 0.4, nodes).tolist())
    head = Head(tuple(range(nodes)), (weights,), (0.0,), "none", None)
    return model_of(Network(tuple(columns), target, tuple(features), tuple(neurons), head))


@pytest.mark.parametrize(
    "shape",
    [{"neurons": 2 * len(FUNCTIONS), "neuron": neuron_of(*FUNCTIONS)}, {"classes": 2}, {"classes": 4, "link": "share"}],
    ids=["every function", "two classes", "shares"],
)
def test_a_random_network_agrees_on_ordinary_and_edge_rows(db, shape):
    model = random_model(1, **shape)
    db.check(model, hard_rows(model))


def test_500_neurons_and_10_classes(db):
    model = random_model(2, neurons=500, classes=10)
    db.check(model, random_rows(model, 0, 30))


def test_50_layers(db):
    model = deep_model(50)
    db.check(model, random_rows(model, 0, 30))


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mariadb"])
def test_1000_columns(workbench_for, dialect):
    model = random_model(3, neurons=30, numbers=1000, categories=False)
    workbench_for(dialect).check(model, random_rows(model, 0, 120))


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", "mariadb"])
def test_more_classes_than_a_function_takes_arguments(workbench_for, dialect):
    model = random_model(4, neurons=2, classes=250, categories=False)
    workbench_for(dialect).check(model, random_rows(model, 0, 30))


def test_categories_of_5000_levels(db):
    words = TextCategories("word", tuple((f"é{k}" if k % 7 else str(k),) for k in range(5000)))
    codes = NumericCategories("code", tuple(np.arange(-10.0, 240.0).tolist()))
    rng = np.random.default_rng(0)
    tables = [tuple(rng.normal(size=column.unseen_code + 1).tolist()) for column in (words, codes)]
    model = sum_of([words, codes], [Feature("lookup", k, table) for k, table in enumerate(tables)])
    spellings = [*list(words.codes)[::20], "é4999", "", "É1", "é5000"]
    numbers = np.array([*codes.levels, -0.0, np.nan, 0.5, 240.0])
    db.check(model, Block(0, 254, {"word": Text(np.arange(254), spellings), "code": numbers}))


def test_tiny_values_underflow_to_zero_without_an_error(db):
    column = NumberColumn("x", 0.0, 9.0)
    feature = Feature("scaled", 0, (1.0, 0.0, 9.0, 0.0, 0.1))
    squares = [Neuron("product", (k, k), (0.0, 0.9), None) for k in range(14)]
    cube = Neuron("cubic1", (5,), (0.0, 0.0, 0.0, 1e-20), None)
    ratio = Neuron("ratio", (9, 0), (0.0, 0.1, 0.0, 1e9), None)
    x = np.array([0.0, 5e-324, -5e-324, *10.0 ** np.linspace(-320, 0, 200), *np.linspace(1, 9, 50)])
    db.check(sum_of([column], [feature], [*squares, cube, ratio]), Block(0, len(x), {"x": x}))


def test_columns_and_targets_in_tiny_units_keep_their_digits(db):
    column = NumberColumn("x", 0.0, 4e-200)
    network = sum_of([column], [Feature("scaled", 0, (0.0, 0.0, 4e-200, 0.0, 1e200))]).network
    head = replace(network.head, weights=((3e-50,),))
    model = model_of(replace(network, head=head, target=NumberTarget("y", 0.0, 1e-49, 5e-50, 1e-50)))
    db.check(model, random_rows(model, 0, 30))


def test_a_constant_model_and_a_tie_go_to_the_first_class(db):
    head = Head((), ((), (), ()), (0.0, 1.0, 1.0), "logistic", None)
    model = model_of(Network((NumberColumn("x", 0.0, 1.0),), ClassTarget("y", ("a", "b", "c")), (), (), head))
    assert set(db.check(model, hard_rows(model, 5)).classes) == {1}


@pytest.mark.parametrize(
    ("dialect", "model", "message"),
    [
        ("mariadb", lambda: deep_model(70), "MariaDB allows 63 stages"),
        ("postgres", lambda: random_model(0, numbers=1700), "PostgreSQL allows 1,664 columns"),
    ],
)
def test_a_model_past_an_engines_limit_is_refused(dialect, model, message):
    with pytest.raises(InputError, match=message):
        generate(model(), "sql", ExportOptions(dialect=dialect))
