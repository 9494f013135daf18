"""Fit every coefficient to all rows by Gauss-Newton steps.

Each pass sums the loss and its gradient over the blocks. The curvature, which only steers, comes from a sample.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from gmdh_compile.arrays import Floats, Singles
from gmdh_compile.tables.blocks import Blocks
from gmdh_compile.training.dataset import Progress
from gmdh_compile.training.residual import kernels
from gmdh_compile.training.residual.draft import Draft, zeros
from gmdh_compile.training.residual.examples import Examples

# The passes end at this many, or when one gains less than this share of the loss.
PASSES, MIN_GAIN = 4, 1e-4
RUN_ROWS = 1024
# The loss is nearly quadratic in the head's weights, but clamps soon spoil a long step in a neuron's.
NEURON_DAMPING, HEAD_DAMPING = 3.0, 1e-3
SOLVER_STEPS = 40


def descend(
    draft: Draft, blocks: Blocks[Examples], steering: Examples, rng: np.random.Generator, progress: Progress
) -> Draft:
    limit = steering.limit(draft.scores(steering.inputs))
    trial, lowest, caution = draft, np.inf, 1.0
    for done in range(PASSES):
        progress("Fitting to all rows", (done + 1) / (PASSES + 1))
        sums = blocks.reduce(partial(_loss_and_gradient, trial, limit))
        n_rows, loss = sums[:2]
        if loss < lowest:
            if lowest - loss < MIN_GAIN * loss:
                return trial
            draft, lowest, gradient = trial, loss, sums[2:] / n_rows
        else:
            caution *= 30
        if done + 1 < PASSES:
            trial = _stepped(draft, gradient, steering, caution, rng)
    return draft


def _gradient(draft: Draft, values: Singles, errors: Singles) -> tuple[Floats, Singles]:
    """Over the coefficients and then the head weights, with the flow that the kernel leaves."""
    flow, by_params, by_head = np.empty_like(values), zeros(*draft.params.shape), zeros(*draft.head.shape)
    kernels.backward(values, draft.wires, draft.params, draft.head, errors, flow, by_params, by_head)
    return np.concatenate([by_params.ravel(), by_head.ravel()], dtype=float), flow


def _loss_and_gradient(draft: Draft, limit: np.float32, examples: Examples) -> Floats:
    """The number of rows, their loss, then its gradient."""
    sums: Floats = np.r_[len(examples), np.zeros(1 + draft.params.size + draft.head.size)]
    for start in range(0, len(examples), RUN_ROWS):
        run = examples.take(np.arange(start, min(start + RUN_ROWS, len(examples))))
        values = draft.values(run.inputs)
        scores = np.dot(draft.head, values)
        sums[1] += run.descended_loss(scores, limit)
        sums[2:] += _gradient(draft, values, run.slopes(scores, limit)[0])[0]
    return sums


def _stepped(draft: Draft, gradient: Floats, sample: Examples, caution: float, rng: np.random.Generator) -> Draft:
    values = draft.values(sample.inputs)
    _, bends = sample.slopes(np.dot(draft.head, values))
    # With random signs, one backward pass stands for every score: the cross terms average out.
    probe = (np.sqrt(bends / len(sample)) * rng.choice([-1, 1], bends.shape)).astype(np.float32)
    flow = _gradient(draft, values, probe)[1][draft.n_inputs :]
    by_params = (draft.terms(values) * flow[:, None]).transpose(1, 0, 2).reshape(-1, len(sample))
    split = len(by_params)
    diagonal = np.r_[np.einsum("pr,pr->p", by_params, by_params), np.dot(probe**2, (values**2).T).ravel()]
    # Weights that were pruned to 0 stay there.
    free = np.r_[np.ones(split, bool), draft.head.ravel() != 0]
    damping = caution * np.where(np.arange(len(free)) < split, NEURON_DAMPING, HEAD_DAMPING)
    restraint = damping * (diagonal + 0.1 * np.median(diagonal)) + 1e-12

    def curvature_times(move: Floats) -> Floats:
        single = move.astype(np.float32)
        change = single[:split] @ by_params + np.sum(probe * (single[split:].reshape(len(probe), -1) @ values), axis=0)
        return np.asarray(np.r_[by_params @ change, ((probe * change) @ values.T).ravel()] * free + restraint * move)

    shape = (len(gradient), len(gradient))
    move, _ = cg(
        LinearOperator(shape, curvature_times, dtype=float),
        gradient * free,
        M=LinearOperator(shape, lambda residual: residual / (diagonal + restraint), dtype=float),
        maxiter=SOLVER_STEPS,
    )
    params = (draft.params + move[:split].reshape(draft.params.shape)).astype(np.float32)
    return replace(draft, params=params).with_head(draft.head + move[split:].reshape(draft.head.shape))
