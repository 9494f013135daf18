"""Narrow a very wide table to the inputs that show any sign of mattering."""

import numpy as np

from gmdh_compile.arrays import Mask
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples
from gmdh_compile.training.residual.head import fit_head, removal_costs, stands_out

WIDE = 300
STEPS = 8
# The weak inputs are all kept if together they lower the loss by this share of it.
WEAK_GAIN = 0.01


def screen(examples: Examples) -> Mask:
    """Which inputs to keep: those that stand out alone or in a product, unless the others add up to something."""
    n_inputs, n_scores = len(examples.inputs), len(examples.wanted)
    if n_inputs <= WIDE:
        return np.ones(n_inputs, bool)
    fit = fit_head(Draft.empty(n_inputs, n_scores), examples, STEPS)
    noise = 1.0 if examples.classify else examples.mean_square(fit.scores) + 1e-12
    keep = stands_out(removal_costs(fit) / noise, n_inputs, n_scores)
    keep[0] = True
    # Under a ridge set by evidence, the penalty that weights pay is about the signal that they hold.
    weak = fit.draft.ridge[~keep] * np.square(fit.draft.head[:, ~keep], dtype=float)
    if weak.sum() / noise > max(WEAK_GAIN * len(examples), 3 * np.sqrt(2 * weak.size)):
        return np.ones(n_inputs, bool)
    squares = examples.inputs**2
    for errors in examples.slopes(fit.scores)[0]:
        products = np.dot(examples.inputs * errors, examples.inputs.T).astype(float)
        chi_squares = products**2 / (np.dot(squares * errors**2, squares.T) + 1e-30)
        keep |= stands_out(chi_squares, n_inputs**2 * n_scores // 2).any(axis=0)
    return keep
