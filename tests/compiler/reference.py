"""What a network means, written apart from the product: textbook formulas, one row at a time, with no passes."""

import math

FUNCTIONS = {
    "linear1": lambda p, a: p[0] + p[1] * a,
    "linear2": lambda p, a, b: p[0] + p[1] * a + p[2] * b,
    "linear3": lambda p, a, b, c: p[0] + p[1] * a + p[2] * b + p[3] * c,
    "quadratic1": lambda p, a: p[0] + p[1] * a + p[2] * a**2,
    "quadratic2": lambda p, a, b: _dot(p, 1, a, b, a**2, b**2, a * b),
    "cubic1": lambda p, a: _dot(p, 1, a, a**2, a**3),
    "cubic2": lambda p, a, b: _dot(p, 1, a, b, a**2, b**2, a * b, a**3, b**3, a**2 * b, a * b**2),
    "bilinear": lambda p, a, b: _dot(p, 1, a, b, a * b),
    "product": lambda p, a, b: p[0] + p[1] * a * b,
    "shifted_product": lambda p, a, b: p[0] + p[1] * (a + p[2]) * (b + p[3]),
    "ratio": lambda p, a, b: p[0] + p[1] * (a + p[2]) / (b + p[3]),
    "logistic": lambda p, a: p[0] + p[1] / (1 + math.exp(p[2] * (a - p[3]))),
    "asymptotic": lambda p, a: p[0] + p[1] / (a + p[2]),
    "gaussian": lambda p, a: p[0] + p[1] * math.exp(-(((a - p[2]) / p[3]) ** 2)),
    "exponential": lambda p, a: p[0] + p[1] * math.exp(p[2] * a),
    "log": lambda p, a: p[0] + p[1] * math.log(a + p[2]),
}


def _dot(weights, *values):
    return math.fsum(weight * value for weight, value in zip(weights, values, strict=True))


def _clamped(value, bounds):
    return sorted([value, *bounds])[1] if bounds else value


def _feature(feature, value):
    p = feature.params
    if feature.encoding == "lookup":
        return p[int(value)]
    if feature.encoding == "level":
        return float(value == p[0])
    if feature.encoding == "gap":
        return float(math.isnan(value))
    centred = _clamped(p[0] if math.isnan(value) else value, p[1:3]) - p[3]
    return centred * p[4] if feature.encoding == "scaled" else p[4] / centred + p[5]


def answer(network, values):
    """The number or the probabilities, from one row's numbers and category codes."""
    nodes = [_feature(feature, values[feature.column]) for feature in network.features]
    for neuron in network.neurons:
        nodes.append(
            _clamped(FUNCTIONS[neuron.function](neuron.params, *(nodes[k] for k in neuron.inputs)), neuron.bounds)
        )
    head = network.head
    terms = [nodes[k] for k in head.inputs]
    scores = [
        _clamped(_dot(row, *terms) + bias, head.bounds) for row, bias in zip(head.weights, head.biases, strict=True)
    ]
    if head.link == "none":
        return scores
    if head.link == "logistic":
        scores = [math.exp(score) for score in ([0, *scores] if len(scores) == 1 else scores)]
    elif len(scores) == 1:
        scores = [1 - scores[0], scores[0]]
    return [score / sum(scores) for score in scores]


def unfamiliar(network, values):
    return sum(
        value == len(column.levels) + 1 if hasattr(column, "levels") else value < column.low or value > column.high
        for column, value in zip(network.columns, values, strict=True)
    )
