"""Seeded random models and rows, for checking targets without training."""

import numpy as np
import pyarrow

from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.passes import simplify
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, NumericCategories, TextCategories
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron
from gmdh_compile.network.model import Model, Training
from gmdh_compile.tables.coding import code_block
from gmdh_compile.tables.frames import as_table
from gmdh_compile.tables.table import Block, Text


def model_of(network):
    offered = tuple(column.name for column in network.columns)
    return Model(simplify(network), Training("residual", {}, 0, 100, offered, True, ""))


def random_columns(rng, numbers, categories):
    columns, features = [], []
    for k in range(numbers):
        low, width = float(rng.normal() * 10.0 ** rng.integers(-2, 4)), float(10.0 ** rng.uniform(0, 3))
        columns.append(NumberColumn(f"n{k}", low, low + width))
        edges = (low + width / 3, low, low + width)
        if k % 3 == 2:
            features.append(Feature("squashed", k, (*edges, low - width / 8, -width / 4, 1.0)))
        else:
            features.append(Feature("scaled", k, (*edges, low + width / 2, 2 / width)))
        if k % 2:
            features.append(Feature("gap", k))
    if categories:
        columns.append(TextCategories("colour", (("blue", "Blue "), ("NA",), ("red", "RED"))))
        columns.append(NumericCategories("grade", (-1.0, 2.5, 7.0)))
        for k in (numbers, numbers + 1):
            features += [Feature("level", k, (0.0,)), Feature("level", k, (3.0,))]
            features.append(Feature("lookup", k, (*rng.uniform(-1, 1, 4).tolist(), 0.0)))
        columns.append(NumberColumn("member", 0.0, 1.0, boolean=True))
        features.append(Feature("scaled", numbers + 2, (0.0, 0.0, 1.0, 0.0, 1.0)))
    return tuple(columns), tuple(features)


def random_neuron(rng, nodes):
    a, b = rng.integers(nodes, size=2).tolist()
    if rng.random() < 0.2:
        return Neuron("linear1", (a,), tuple(rng.normal(0, 1, 2).tolist()), (-1.0, 1.0))
    params = rng.normal(0, 0.6, 6) * (rng.random(6) < 0.9)
    return Neuron("quadratic2", (a, b), tuple(params.tolist()), (-1.0, 1.0))


def random_model(seed, neurons=12, classes=0, numbers=4, categories=True, link="logistic", neuron=random_neuron):
    """A regression when `classes` is 0. `link` is "logistic" or "share"."""
    rng = np.random.default_rng(seed)
    columns, features = random_columns(rng, numbers, categories)
    nodes = len(features) + neurons
    body = tuple(neuron(rng, node) for node in range(len(features), nodes))
    scores = classes if classes > 2 else 1
    weights, biases = rng.normal(0, 2 / np.sqrt(nodes), (scores, nodes)), rng.normal(0, 0.3, scores)
    if classes:
        target = ClassTarget("kind", tuple(f"class {k:02}" for k in range(classes)))
        bounds = (1e-6, 1 - 1e-6) if link == "share" else None
    else:
        target, link, bounds = NumberTarget("y", 20.0, 80.0, 50.0, 10.0), "none", (17.0, 83.0)
        weights, biases = weights * 10, biases + 50
    head = Head(tuple(range(nodes)), tuple(map(tuple, weights.tolist())), tuple(biases.tolist()), link, bounds)
    return model_of(Network(columns, target, features, body, head))


def random_rows(model, seed, n_rows=200):
    """Mostly familiar rows, with some gaps, values out of range and unseen categories."""
    rng, cells = np.random.default_rng(seed), {}
    for column in model.network.columns:
        if isinstance(column, TextCategories):
            words = [*column.codes, "", "never seen"]
            cells[column.name] = Text(rng.integers(len(words), size=n_rows), words)
        elif isinstance(column, NumericCategories):
            cells[column.name] = rng.choice([*column.levels, np.nan, 99.0], n_rows)
        elif column.boolean:
            cells[column.name] = rng.choice([0.0, 1.0, np.nan], n_rows)
        else:
            values = column.low + (column.high - column.low) * rng.uniform(-0.05, 1.05, n_rows)
            cells[column.name] = np.where(rng.random(n_rows) < 0.05, np.nan, values)
    return Block(0, n_rows, cells)


def neuron_of(*functions):
    """For `random_model(neuron=...)`: takes the functions in turn. Poles stay outside the nodes' range of [-1, 1]."""

    def neuron(rng, nodes):
        formula = FUNCTIONS[functions[nodes % len(functions)]]
        params = rng.normal(0, 0.6, formula.n_params)
        if formula.name in ("ratio", "asymptotic", "log", "gaussian"):
            params[-1] = rng.uniform(1.5, 3)
        inputs = rng.integers(nodes, size=formula.n_inputs)
        return Neuron(formula.name, tuple(inputs.tolist()), tuple(params.tolist()), (-1.0, rng.uniform(0.5, 1)))

    return neuron


def table_of(rows):
    """A block of rows as the table that `verify` takes."""
    return as_table(pyarrow.table({name: cells.tolist() for name, cells in rows.cells.items()}))


def dicts_of(rows):
    """A block of rows as one mapping for each."""
    columns = {name: cells.tolist() for name, cells in rows.cells.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def predicted(model, rows):
    """The scores that every target must match."""
    program = lower(model.network)
    return run(program, code_block(program.columns, rows))
