"""Tune every neuron and the head together, by Adam on small batches."""

from dataclasses import replace

import numpy as np

from gmdh_compile.arrays import Singles
from gmdh_compile.training.residual import kernels
from gmdh_compile.training.residual.draft import Draft, zeros
from gmdh_compile.training.residual.examples import Examples

BATCH_ROWS = 64
# The order of the rows repeats after about this many.
SHUFFLED_ROWS = 10_000
# The peak rate: about how far one step moves a neuron's output, whose range is 2.
RATE = 0.01
# The head's rate is the neurons' times the typical error of a number, or times this for log-odds.
LOG_ODDS_SCALE = 3.0
# Adam forgets the gradient's size at this rate, or slowly enough to meet a rare class this many times meanwhile.
# Otherwise it would push that class down at full speed between its rows.
FORGET, RARE_VISITS = 0.01, 16
WHITENING_ROWS = 1024
# A clamped row gives no gradient, but counts this much in whitening, since a step may bring it back.
CLAMPED_WEIGHT = 0.005
# Keeps a term that barely varies, such as the square of an indicator, from taking huge steps.
TERM_FLOORS = np.array([1e-4, 1e-3, 1e-3, 1e-2, 1e-2, 1e-2])


def tune(
    draft: Draft, examples: Examples, steps: int, decay: float, rng: np.random.Generator, rate: float = RATE
) -> Draft:
    """`decay` shrinks the neurons' coefficients, which smooths them against noise."""
    if not draft.size:
        return draft
    draft = replace(draft, params=draft.params.copy(), head=draft.head.copy())
    (n_scores, nodes), n_rows = draft.head.shape, len(examples)
    sample = draft.values(examples.inputs[:, :WHITENING_ROWS])
    scores = np.dot(draft.head, sample)
    limit = examples.limit(scores)
    errors = np.minimum(np.abs(examples.wanted[:, :WHITENING_ROWS] - scores), limit)
    scale = LOG_ODDS_SCALE if examples.classify else np.sqrt(np.mean(errors**2))
    # A short warm-up, then down to 0, so that the last steps average the noise away.
    elapsed = (np.arange(steps, dtype=np.float32) + 0.5) / steps
    shuffles = 1 + min(steps * BATCH_ROWS, SHUFFLED_ROWS) // n_rows
    kernels.adam(
        examples.table,
        rng.permuted(np.tile(np.arange(n_rows), (shuffles, 1)), axis=1).ravel(),
        rate * np.minimum(10 * elapsed, 1) * (1 - elapsed),
        draft.wires,
        draft.params,
        draft.head,
        _whiteners(draft, sample),
        np.float32(scale),
        (draft.ridge * BATCH_ROWS / n_rows).astype(np.float32),
        np.float32(decay),
        np.float32(min(FORGET, BATCH_ROWS * examples.rarest_share / RARE_VISITS)),
        examples.classify,
        limit,
        zeros(n_scores + 1 + nodes, BATCH_ROWS),
        zeros(nodes, BATCH_ROWS),
        zeros(n_scores, BATCH_ROWS),
        zeros(6, draft.size),
        zeros(3, draft.params.size + draft.head.size),
    )
    return draft


def _whiteners(draft: Draft, values: Singles) -> Singles:
    """For each neuron, a triangular basis [term, direction] in which a unit step moves its output by about 1.

    A steep ramp and a gentle bowl then learn at the same rate.
    """
    terms = draft.terms(values)
    weight = (np.abs(values[draft.n_inputs :]) < 1) + np.float32(CLAMPED_WEIGHT)
    weight /= weight.sum(axis=1, keepdims=True)
    gram = ((terms * weight[:, None]) @ terms.transpose(0, 2, 1)).astype(float)
    gram += np.diag(TERM_FLOORS) + 1e-5 * gram * np.eye(6)
    return np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(gram)).transpose(2, 1, 0), np.float32)
