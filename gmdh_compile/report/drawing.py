"""Lay a network out from left to right: the columns that neurons read, each layer of neurons, the prediction."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle
from statistics import fmean

from gmdh_compile.arrays import Floats
from gmdh_compile.measuring.importances import term_sizes
from gmdh_compile.network.graph import Network

PAGE_WIDTH, HEADING, ROW, MAX_ROW = 1080, 30, 23, 46
NODE_HEIGHT, NEURON_WIDTH, MIN_GAP, MAX_GAP = 18, 46, 44, 150
NAME_LENGTH, LETTER_WIDTH = 20, 7
# A line from every term to the prediction would hide the network, so only the largest get one.
MAX_LINKS = 12
# Not orange or grey, which lines to the prediction and from neurons have.
COLUMN_COLOURS = (0, 2, 3, 9, 4, 8, 6, 5)


@dataclass
class Node:
    label: str
    tip: str
    sources: list["Node"]
    # How much the prediction depends directly on it, from 0 to 1.
    strength: float = 0.0
    # A column's lines take its colour, so that they can be followed across the page.
    colour: int | None = None
    left: float = 0.0
    right: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    # Each layer's heading and nodes.
    layers: list[tuple[str, list[Node]]]
    # Columns that reach the prediction without passing through any neuron.
    undrawn_columns: int
    node_height = NODE_HEIGHT


def draw_network(network: Network, x: Floats) -> Drawing:
    """`x` is some rows' column values, on which each node's part in the prediction is measured."""
    columns = [Node(_shortened(column.name), column.name, []) for column in network.columns]
    nodes = [columns[feature.column] for feature in network.features]
    by_depth = defaultdict(list)
    for number, (neuron, depth) in enumerate(zip(network.neurons, network.depths()[len(nodes) :], strict=True), 1):
        sources = _distinct([nodes[node] for node in neuron.inputs])
        names = ", ".join(source.label for source in sources)
        nodes.append(Node(f"N{number}", f"N({number}): {neuron.function.rstrip('123')} of {names}", sources))
        by_depth[depth].append(nodes[-1])
    for node, strength in zip(network.head.inputs, term_sizes(network, x), strict=True):
        nodes[node].strength = max(nodes[node].strength, strength)
    terms = sorted(_distinct([nodes[node] for node in network.head.inputs]), key=lambda node: -node.strength)
    answer = Node(_shortened(network.target.name), network.target.name, terms[:MAX_LINKS])
    read = {id(source) for node in [*nodes, answer] for source in node.sources}
    drawn = [column for column in columns if id(column) in read]
    layers = [("Columns", drawn), *((f"Layer {k}", by_depth[k]) for k in sorted(by_depth)), ("Prediction", [answer])]
    layers = [(heading, members) for heading, members in layers if members]
    members = [members for _, members in layers]
    width, height = _spread_across(members), _spread_down(members)
    for column, colour in zip(drawn, cycle(COLUMN_COLOURS)):
        column.colour = colour
    return Drawing(width, height, layers, len(columns) - len(drawn))


def _shortened(name: str) -> str:
    return name if len(name) <= NAME_LENGTH else f"{name[: NAME_LENGTH - 7]}…{name[-6:]}"


def _distinct(nodes: list[Node]) -> list[Node]:
    return list({id(node): node for node in nodes}.values())


def _spread_across(layers: list[list[Node]]) -> float:
    widths = [max(NEURON_WIDTH, *(_text_width(node.label) for node in layer)) for layer in layers]
    gap = min(MAX_GAP, max(MIN_GAP, (PAGE_WIDTH - sum(widths)) // max(1, len(layers) - 1)))
    left = 12
    for layer, width in zip(layers, widths, strict=True):
        for node in layer:
            node.left, node.right = left, left + width
        left += width + gap
    return left - gap + 12


def _text_width(label: str) -> int:
    # Letters of East Asian scripts, which take three bytes, are about twice as wide.
    return 14 + LETTER_WIDTH * sum(1 + (len(letter.encode()) > 2) for letter in label)


def _spread_down(layers: list[list[Node]]) -> float:
    """Put each node near the mean of its neighbours, which leaves few lines crossing."""
    tallest = max(map(len, layers))
    height = max(tallest * ROW, min(tallest * MAX_ROW, 420))
    neighbours = defaultdict(list)
    for layer in layers:
        for node in layer:
            for source in node.sources:
                neighbours[id(node)].append(source)
                neighbours[id(source)].append(node)
    for sweep in range(6):
        for layer in layers:
            if sweep:
                layer.sort(key=lambda node: fmean(other.y for other in neighbours[id(node)] or [node]))
            for position, node in enumerate(layer):
                node.y = round(HEADING + height * (position + 0.5) / len(layer), 1)
    return HEADING + height
