"""Find pairs of nearly equal columns, such as a start and an end time, whose small difference matters.

Float32 sums cannot resolve such a difference, so it is taken in float64 and becomes an input of its own.
"""

import numpy as np

from gmdh_compile.network.graph import Neuron, encode
from gmdh_compile.training.dataset import Batch
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.head import fit_head
from gmdh_compile.training.residual.inputs import Inputs

MAX_CONTRASTS, MAX_COLUMNS, ROWS = 8, 512, 4096
# The share of a column's variance that its partner leaves: at least, to be more than rounding, and at most.
LEFT = (1e-13, 1e-3)
# A difference must explain this share of what a linear model misses, and as much as this many rows' worth.
MIN_SHARE, MIN_ROWS = 0.05, 12


def find_contrasts(inputs: Inputs, sample: Batch, limit: int) -> tuple[Neuron, ...]:
    nodes = [k for k, feature in enumerate(inputs.features) if feature.encoding == "scaled"][:MAX_COLUMNS]
    some = sample.where(np.arange(len(sample)) % (1 + len(sample) // ROWS) == 0)
    values = encode([inputs.features[k] for k in nodes], some.x)
    values -= values.mean(axis=1, keepdims=True)
    gram = np.dot(values, values.T)
    left = 1 - np.tril(gram, -1) ** 2 / (np.outer(np.diag(gram), np.diag(gram)) + 1e-300)
    pairs = [(a, b) for a, row in enumerate(left) if LEFT[0] < row[b := int(row.argmin())] < LEFT[1]]
    if not pairs:
        return ()
    examples = inputs.examples(some)
    linear = fit_head(Draft.empty(len(examples.inputs), len(examples.wanted)), examples, steps=3)
    errors = examples.slopes(linear.scores)[0].astype(float)
    differences = np.array([values[a] - gram[a, b] / gram[b, b] * values[b] for a, b in pairs])
    shares = np.sum(np.dot(differences, errors.T) ** 2, axis=1) / np.sum(differences**2, axis=1)
    shares /= np.sum(errors**2) + 1e-300
    best = np.argsort(-shares, kind="stable")[: min(limit, MAX_CONTRASTS)]
    chosen = (pairs[k] for k in best if shares[k] > max(MIN_SHARE, MIN_ROWS / len(some)))
    return tuple(_contrast(inputs, sample, (nodes[a], nodes[b]), gram[a, b] / gram[b, b]) for a, b in chosen)


def _contrast(inputs: Inputs, sample: Batch, nodes: tuple[int, int], slope: float) -> Neuron:
    """With the mean and spread of any other input, and clamped a little beyond the values seen."""
    a, b = encode([inputs.features[k] for k in nodes], sample.x)
    difference = a - slope * b
    scale, centre, margin = 0.5 / difference.std(), difference.mean(), np.ptp(difference) / 2
    low, high = (scale * (np.array([difference.min() - margin, difference.max() + margin]) - centre)).tolist()
    return Neuron("linear2", nodes, tuple(map(float, (-scale * centre, scale, -scale * slope))), (low, high))
