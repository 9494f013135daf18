"""A model's equations, from raw columns to the target, in the order in which to evaluate them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from gmdh_compile.compiler.lowering import LOGIT_LIMIT
from gmdh_compile.compiler.passes import simplify
from gmdh_compile.compiler.rendering import describe
from gmdh_compile.compiler.targets.equations.notation import Equation, Latex, Text
from gmdh_compile.compiler.targets.equations.printing import Printer
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import CategoryColumn, ClassTarget, Column, NumberColumn
from gmdh_compile.network.encodings import ENCODINGS, LOOKUP
from gmdh_compile.network.expression import Expr, bind, input_at
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Bounds, Feature, Network, Neuron
from gmdh_compile.network.model import Model
from gmdh_compile.network.polynomial import Polynomial, expand, plain_polynomial, shift_of

MAX_DIGITS = 17


def equations(model: Model, *, digits: int | None = None, latex: bool = False) -> str:
    """Evaluating the lines in order gives what `predict` gives, unless `digits` rounds their numbers."""
    if digits is not None and digits not in range(1, MAX_DIGITS + 1):
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    network = simplify(model.network)
    printer = Printer((Latex if latex else Text)(digits and int(digits)))
    polynomial = plain_polynomial(network)
    if polynomial and _fits_own_units(polynomial, network):
        sections = _polynomial_sections(printer, network, polynomial)
    else:
        sections = _network_sections(printer, network)
    notes = describe(model) + printer.legend()
    if digits:
        notes.append(f"Numbers are rounded to {digits} significant digits, so these equations only approximate it.")
    return printer.notation.document(notes, [section for section in sections if section])


def _fits_own_units(polynomial: Polynomial, network: Network) -> bool:
    """Without its scale, a power of a column like 1e-200 is no longer a float."""
    sizes = [
        abs(math.log10(max(map(abs, f.params[1:3])) or 1)) if f.encoding == "scaled" else 0 for f in network.features
    ]
    return all(sum(sizes[factor] for factor in monomial) < 200 for monomial in polynomial)


def _polynomial_sections(printer: Printer, network: Network, polynomial: Polynomial) -> list[list[Equation]]:
    """Each number column is filled and clamped in place, and the last line is the whole polynomial."""
    notation, guards, factors = printer.notation, [], []
    # A column that is also tested for gaps must keep them, so its filled value takes another name.
    tested = {feature.column for feature in network.features if feature.encoding == "gap"}
    for feature in network.features:
        column = network.columns[feature.column]
        if test := printer.test(_encoding(feature), column):
            factors.append(test)
            continue
        raw = notation.name(column.name)
        name = notation.call("Z", raw) if feature.column in tested else raw
        guard = bind(ENCODINGS[feature.encoding].expr, (*feature.params[:3], 0, 1))
        guards.append((name, printer.expression(guard, [raw], _extra_digits(column))))
        shifted = printer.expression(input_at(0) - shift_of(feature), [name], extra_digits=MAX_DIGITS)
        factors.append(f"({shifted})" if shift_of(feature) else name)
    return [guards, [(notation.name(network.target.name), printer.polynomial(polynomial, factors))]]


def _network_sections(printer: Printer, network: Network) -> list[list[Equation]]:
    notation, encodings, neurons, nodes = printer.notation, [], [], []
    uses: Counter[int] = Counter()
    for feature in network.features:
        column = network.columns[feature.column]
        if feature.encoding != LOOKUP and (test := printer.test(_encoding(feature), column)):
            nodes.append(test)
            continue
        uses[feature.column] += 1
        letter = "Z" if uses[feature.column] == 1 else f"Z{uses[feature.column]}"
        nodes.append(notation.call(letter, notation.name(column.name)))
        encodings.append((nodes[-1], _feature(printer, feature, column)))
    for number, neuron in enumerate(network.neurons, 1):
        nodes.append(notation.call("N", str(number)))
        neurons.append((nodes[-1], _clamped(printer, _neuron(printer, neuron, nodes), neuron.bounds)))
    head = network.head
    scores = [
        _clamped(printer, _weighted_sum(printer, bias, weights, [nodes[node] for node in head.inputs]), head.bounds)
        for bias, weights in zip(head.biases, head.weights, strict=True)
    ]
    return [encodings, neurons, list(_link(printer, network, scores))]


def _encoding(feature: Feature) -> Expr:
    return bind(ENCODINGS[feature.encoding].expr, feature.params)


def _extra_digits(column: Column) -> int:
    """The leading digits that all of a column's values share, like those of a year, do not count in rounding."""
    if not isinstance(column, NumberColumn) or not 0 < column.high - column.low < math.inf:
        return 0
    return max(0, round(math.log10(max(-column.low, column.high) / (column.high - column.low))))


def _feature(printer: Printer, feature: Feature, column: Column) -> str:
    if isinstance(column, CategoryColumn):
        table = {printer.indicator(column, code): value for code, value in enumerate(feature.params) if value}
        return _weighted_sum(printer, 0, list(table.values()), list(table))
    return printer.expression(_encoding(feature), [printer.notation.name(column.name)], _extra_digits(column))


def _neuron(printer: Printer, neuron: Neuron, nodes: Sequence[str]) -> str:
    """Multiplied out where each term then has a parameter as its coefficient, and otherwise as it is written."""
    expr = FUNCTIONS[neuron.function].expr
    terms = expand(expr)
    if terms is None or any(coefficient.op != "param" for coefficient in terms.values()):
        return printer.expression(bind(expr, neuron.params), [nodes[node] for node in neuron.inputs])
    polynomial: Polynomial = {}
    # Each input's powers stay together, and the products come last.
    for positions in sorted(terms, key=lambda positions: (len(set(positions)), positions)):
        monomial = tuple(neuron.inputs[position] for position in positions)
        polynomial[monomial] = polynomial.get(monomial, 0.0) + neuron.params[terms[positions].index]
    return printer.polynomial(polynomial, nodes)


def _weighted_sum(printer: Printer, bias: float, weights: Sequence[float], names: Sequence[str]) -> str:
    return printer.polynomial({(): bias} | {(k,): weight for k, weight in enumerate(weights)}, names)


def _clamped(printer: Printer, text: str, bounds: Bounds | None) -> str:
    return printer.call("clamp", text, *map(printer.notation.number, bounds)) if bounds else text


def _link(printer: Printer, network: Network, scores: list[str]) -> Iterator[Equation]:
    """The last lines give the number, or the probabilities; with two classes, that of the second."""
    notation, target, logistic = printer.notation, network.target, network.head.link == "logistic"
    if not isinstance(target, ClassTarget):
        yield notation.name(target.name), scores[0]
        return
    classes = [notation.category(target.name, [label]) for label in target.labels]
    if len(scores) == 1 and not logistic:
        yield classes[1], scores[0]
        return
    names = [notation.call("S", str(number)) for number in range(1, len(scores) + 1)]
    yield from zip(names, scores, strict=True)
    if len(scores) == 1:
        odds = printer.call("exp", "-" + _clamped(printer, names[0], (-LOGIT_LIMIT, LOGIT_LIMIT)))
        yield classes[1], f"1/(1 + {odds})"
        return
    if logistic:
        top = notation.call("S", notation.literal("max"))
        yield top, printer.call("max", *names)
        scores = [printer.call("exp", _clamped(printer, f"{name} - {top}", (-LOGIT_LIMIT, 0))) for name in names]
        names = [notation.call("E", str(number)) for number in range(1, len(scores) + 1)]
        yield from zip(names, scores, strict=True)
    total = notation.call("E" if logistic else "S", notation.literal("sum"))
    yield total, _weighted_sum(printer, 0, [1] * len(names), names)
    yield from zip(classes, (f"{name}/{total}" for name in names), strict=True)
