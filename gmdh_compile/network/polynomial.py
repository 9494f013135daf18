"""Formulas and networks as sums of monomials."""

from collections import defaultdict
from itertools import product

from gmdh_compile.network.expression import ONE, ZERO, Expr, bind
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Network

# Its factors in ascending order, each as often as its exponent says. The constant is ().
Monomial = tuple[int, ...]
Polynomial = dict[Monomial, float]

# No term of a plain polynomial has more factors, so a chain of squarings is never multiplied out.
MAX_POWER = 12


def expand(expr: Expr) -> dict[Monomial, Expr] | None:
    """The coefficient of each monomial of the inputs, in terms of the parameters. None if it is no polynomial."""
    if expr.op == "input":
        return {(expr.index,): ONE}
    if all(node.op != "input" for node in expr.walk()):
        return {(): expr}
    if expr.op not in ("add", "sub", "mul"):
        return None
    left, right = map(expand, expr.args)
    if left is None or right is None:
        return None
    terms: dict[Monomial, Expr] = defaultdict(lambda: ZERO)
    if expr.op == "mul":
        for first, second in product(left, right):
            terms[tuple(sorted(first + second))] += left[first] * right[second]
    else:
        terms |= left
        for monomial, coefficient in right.items():
            terms[monomial] += coefficient if expr.op == "add" else -1 * coefficient
    return dict(terms)


def shift_of(feature: Feature) -> float:
    """What a plain polynomial subtracts from a column to make this factor."""
    return feature.params[3] if feature.encoding == "scaled" else 0.0


def plain_polynomial(network: Network) -> Polynomial | None:
    """The network as one polynomial, if it is a weighted sum of unclamped products.

    The factors are the features without their scales: a column in its own units less its shift, or an indicator.
    """
    head = network.head
    numbers = [feature.column for feature in network.features if feature.encoding == "scaled"]
    if head.link != "none" or head.bounds or len(set(numbers)) < len(numbers):
        return None
    if any(feature.encoding not in ("scaled", "level", "gap") for feature in network.features):
        return None
    nodes: list[tuple[Monomial, float]] = [
        ((node,), feature.params[4] if feature.encoding == "scaled" else 1.0)
        for node, feature in enumerate(network.features)
    ]
    for neuron in network.neurons:
        terms = expand(bind(FUNCTIONS[neuron.function].expr, neuron.params))
        if neuron.bounds or terms is None or len(terms) != 1:
            return None
        ((inputs, coefficient),) = terms.items()
        factors: list[int] = []
        scale = coefficient.value
        for position in inputs:
            monomial, weight = nodes[neuron.inputs[position]]
            factors += monomial
            scale *= weight
        if len(factors) > MAX_POWER:
            return None
        nodes.append((tuple(sorted(factors)), scale))
    polynomial: Polynomial = defaultdict(float, {(): head.biases[0]})
    for node, weight in zip(head.inputs, head.weights[0], strict=True):
        polynomial[nodes[node][0]] += weight * nodes[node][1]
    return {monomial: polynomial[monomial] for monomial in sorted(polynomial, key=lambda term: (len(term), term))}
