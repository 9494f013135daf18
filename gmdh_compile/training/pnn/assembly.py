"""A polynomial as an ordinary network: products of two nodes, summed by the head."""

from itertools import combinations

from gmdh_compile.arrays import Floats
from gmdh_compile.network.graph import Head, Network, Neuron
from gmdh_compile.network.polynomial import Monomial
from gmdh_compile.training.dataset import Dataset
from gmdh_compile.training.pnn.coefficients import Structure
from gmdh_compile.training.pnn.factors import widened


def assemble(dataset: Dataset, structure: Structure, coefficients: Floats) -> Network:
    nodes: dict[Monomial, int] = {(factor,): factor for factor in range(len(structure.factors))}
    neurons: list[Neuron] = []

    def node(monomial: Monomial) -> int:
        if monomial not in nodes:
            # Prefer the split whose parts exist already, or are the same.
            parts = min(_splits(monomial), key=lambda parts: sum(len(part) for part in set(parts) - nodes.keys()))
            neurons.append(Neuron("product", tuple(map(node, parts)), (0.0, 1.0), None))
            nodes[monomial] = len(nodes)
        return nodes[monomial]

    bias, *weights = coefficients.tolist()
    head = Head(tuple(map(node, structure.terms[1:])), (tuple(weights),), (bias + structure.centre,), "none", None)
    power = max(1, *map(len, structure.terms))
    features = tuple(widened(factor, power) for factor in structure.factors)
    return Network(dataset.columns, dataset.target, features, tuple(neurons), head)


def _splits(monomial: Monomial) -> list[tuple[Monomial, Monomial]]:
    """The ways to write it as a product of two, the most even first."""
    positions = range(len(monomial))
    return [
        (tuple(monomial[k] for k in chosen), tuple(monomial[k] for k in positions if k not in chosen))
        for size in range(len(monomial) // 2, 0, -1)
        for chosen in combinations(positions, size)
    ]
