"""What must hold of a model beyond its types, so that nothing after loading has to doubt it.

Numbers need no check here: JSON has no NaN or infinity, and the decoder refuses those that overflow.
"""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

from gmdh_compile.network.columns import PADDING, Column, NumberColumn, NumberTarget, NumericCategories, Target
from gmdh_compile.network.encodings import ENCODINGS, LOOKUP, NUMBER_ENCODINGS, POSITION_PARAMS
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Bounds, Feature, Head, Neuron
from gmdh_compile.network.model import Model, Training


class InvalidModelError(Exception):
    """The message says which part is wrong, and how."""


def validate(model: Model) -> None:
    network = model.network
    _require(bool(network.columns), "the network", "has no columns")
    _require(_distinct([column.name for column in network.columns]), "the network", "has two columns of one name")
    for column in network.columns:
        _check_column(column, f"column {column.name!r}")
    _check_target(network.target)
    for index, feature in enumerate(network.features):
        _check_feature(feature, network.columns, f"feature {index}")
    for index, neuron in enumerate(network.neurons):
        _check_neuron(neuron, len(network.features) + index, f"neuron {index}")
    _check_head(network.head, network.target, len(network.features) + len(network.neurons))
    _check_training(model.training, network.columns)


def _require(condition: bool, part: str, fault: str) -> None:
    if not condition:
        raise InvalidModelError(f"{part} {fault}")


def _distinct(values: Sequence[Hashable]) -> bool:
    return len(set(values)) == len(values)


def _ascending(values: Sequence[Any]) -> bool:
    return all(first < second for first, second in pairwise(values))


def _check_range(bounds: Bounds | None, part: str) -> None:
    _require(bounds is None or bounds[0] <= bounds[1], part, "has a lower bound above its upper bound")


def _check_column(column: Column, part: str) -> None:
    if isinstance(column, NumberColumn):
        _check_range((column.low, column.high), part)
        return
    _require(bool(column.levels), part, "has no categories")
    if isinstance(column, NumericCategories):
        _require(_ascending(column.levels), part, "has categories that do not ascend")
    else:
        spellings = [spelling for level in column.levels for spelling in level]
        _require(all(column.levels) and all(word.strip(PADDING) for word in spellings), part, "has a blank category")
        _require(_distinct(spellings), part, "lists a category twice")


def _check_target(target: Target) -> None:
    part = "the target"
    if isinstance(target, NumberTarget):
        _check_range((target.low, target.high), part)
        _require(target.spread > 0, part, "has a spread that is not positive")
    else:
        _require(len(target.labels) >= 2, part, "has fewer than two labels")
        _require(len(set(map(type, target.labels))) == 1, part, "has labels of different types")
        _require(_ascending(target.labels), part, "has labels that repeat or are not sorted")


def _check_feature(feature: Feature, columns: Sequence[Column], part: str) -> None:
    encoding, params = feature.encoding, feature.params
    _require(encoding == LOOKUP or encoding in ENCODINGS, part, f"has the unknown encoding {encoding!r}")
    _require(0 <= feature.column < len(columns), part, "reads a column that does not exist")
    column = columns[feature.column]
    suited = (encoding in NUMBER_ENCODINGS) == isinstance(column, NumberColumn)
    _require(suited, part, f"applies {encoding!r} to the wrong kind of column")
    codes = 0 if isinstance(column, NumberColumn) else column.unseen_code + 1
    expected = codes if encoding == LOOKUP else ENCODINGS[encoding].n_params
    _require(len(params) == expected, part, f"has {len(params)} parameters instead of {expected}")
    if encoding == "level":
        _require(params[0].is_integer() and 0 <= params[0] < codes, part, "tests a category that does not exist")
    elif encoding in NUMBER_ENCODINGS and params:
        _, low, high, origin = params[:POSITION_PARAMS]
        _check_range((low, high), part)
        _require(encoding != "squashed" or not low <= origin <= high, part, "has a pole inside its range")


def _check_neuron(neuron: Neuron, earlier_nodes: int, part: str) -> None:
    _require(neuron.function in FUNCTIONS, part, f"has the unknown function {neuron.function!r}")
    formula = FUNCTIONS[neuron.function]
    for what, found, expected in (
        ("inputs", len(neuron.inputs), formula.n_inputs),
        ("parameters", len(neuron.params), formula.n_params),
    ):
        _require(found == expected, part, f"has {found} {what} instead of {expected}")
    _require(all(0 <= node < earlier_nodes for node in neuron.inputs), part, "reads a node that is not before it")
    _check_range(neuron.bounds, part)


def _check_head(head: Head, target: Target, nodes: int) -> None:
    part = "the head"
    classes = 0 if isinstance(target, NumberTarget) else len(target.labels)
    scores = classes if classes > 2 else 1
    _require(all(0 <= node < nodes for node in head.inputs), part, "reads a node that does not exist")
    _require(len(head.weights) == len(head.biases) == scores, part, f"must have {scores} score(s)")
    _require(all(len(row) == len(head.inputs) for row in head.weights), part, "does not have a weight for each input")
    _require((head.link == "none") == (classes == 0), part, f"has the link {head.link!r}, which its target cannot")
    _check_range(head.bounds, part)
    if head.link == "share":
        _require(head.bounds is not None and head.bounds[0] > 0 and head.bounds[1] <= 1, part, "needs bounds in (0, 1]")


def _check_training(training: Training, columns: Sequence[Column]) -> None:
    part = "the training record"
    names = {column.name for column in columns}
    _require(training.rows > 0, part, "has no rows")
    _require(_distinct(training.offered), part, "offers a column twice")
    _require(names <= set(training.offered), part, "does not offer every column that the network reads")
    _require(all(0 <= share <= 1 for share in training.importances.values()), part, "has an importance outside [0, 1]")
    _require(training.importances.keys() <= names, part, "has an importance for a column that is not read")
    rows = list(training.outlier_rows)
    if evaluation := training.evaluation:
        _require(0 < evaluation.holdout.fraction < 1, part, "holds out a share outside (0, 1)")
        _require(evaluation.rows > 0, part, "has metrics of no rows")
        rows += evaluation.holdout.spared + evaluation.holdout.added
    _require(all(0 <= row < 2**63 for row in rows), part, "names a row that cannot exist")
