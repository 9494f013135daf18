"""Fit the linear head over a draft's nodes, and prune by what the head can do without."""

from dataclasses import dataclass, replace

import numpy as np

from gmdh_compile.arrays import Floats, Singles
from gmdh_compile.training.residual.curvature import curvature_of, invert
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples

# The curvature of a classifier's head comes from at most this many rows, over all of its scores.
CURVATURE_ROWS = 24_000
RIDGE_RANGE = (1e-4, 1e6)
# The noise estimate charges each neuron this many degrees of freedom for its own coefficients.
NEURON_FREEDOM = 3


@dataclass(frozen=True)
class Fit:
    """A draft with its head fitted, and what that left behind."""

    draft: Draft
    values: Singles  # [nodes, rows]
    covariance: Floats  # [scores, nodes, nodes]: the inverse curvature of each score's weights

    @property
    def scores(self) -> Singles:
        return np.asarray(np.dot(self.draft.head, self.values))


def fit_head(draft: Draft, examples: Examples, steps: int = 1, by_evidence: bool = True) -> Fit:
    """Newton steps on the head. With `by_evidence`, each also moves the ridges towards their most probable values."""
    values, n_rows = draft.values(examples.inputs), len(examples)
    used = min(n_rows, max(CURVATURE_ROWS // max(len(draft.head), 3), 2 * len(values))) if examples.classify else n_rows
    for step in range(steps):
        scores = np.dot(draft.head, values)
        errors, bends = examples.slopes(scores)
        if step == 0 or examples.loss != "squared":
            curvature = np.array([curvature_of(values[:, :used], bend[:used]) for bend in bends]) * (n_rows / used)
        covariance, penalty = invert(curvature, draft.ridge)
        move = np.einsum("sij,sj->si", covariance, np.dot(errors, values.T) - draft.ridge * draft.head)
        draft = draft.with_head(draft.head + move * _step_length(draft, examples, scores, values, move))
        if by_evidence:
            draft = replace(draft, ridge=_ridge_by_evidence(Fit(draft, values, covariance), examples, penalty))
    return Fit(draft, values, covariance)


def _step_length(draft: Draft, examples: Examples, scores: Singles, values: Singles, move: Floats) -> float:
    """Newton's step is safe for a number, but can overshoot on the flat tails of a probability."""
    if not examples.classify:
        return 1.0
    change = np.dot(move.astype(np.float32), values)

    def objective(length: float) -> float:
        loss = examples.mean_loss(scores + np.float32(length) * change) * len(examples)
        return loss + float(np.sum(draft.ridge * (draft.head + length * move) ** 2))

    before = objective(0.0)
    return next((length for length in (1.0, 0.5, 0.2, 0.05) if objective(length) < before), 0.0)


def _ridge_by_evidence(fit: Fit, examples: Examples, penalty: Floats) -> Floats:
    """MacKay's update: a ridge is the noise, times how well its weights are determined, over their size."""
    draft, n_rows = fit.draft, len(examples)
    determined = (1 - penalty * np.einsum("sii->si", fit.covariance)).clip(0, 1).mean(axis=0)
    sizes = np.mean(np.square(draft.head, dtype=float), axis=0)
    noise = 1.0
    if not examples.classify:
        errors, _ = examples.slopes(fit.scores)
        freedom = max(n_rows - determined.sum() - NEURON_FREEDOM * draft.size, 0.2 * n_rows)
        noise = float(np.sum(errors**2 / examples.weight, dtype=float)) / freedom + 1e-12
    ridge = draft.ridge.copy()
    for group in (slice(1, draft.n_inputs), slice(draft.n_inputs, None)):
        if (size := sizes[group].sum()) > 1e-20:
            best = noise * determined[group].sum() / size
            ridge[group] = np.clip(np.clip(best, (now := np.median(ridge[group])) / 8, now * 8), *RIDGE_RANGE)
    return ridge


class _Surgery:
    """Removes head weights one by one, each time moving the others to make up for it."""

    def __init__(self, fit: Fit) -> None:
        self.head, self.kept = fit.draft.head.astype(float), np.ones(len(fit.draft.ridge), bool)
        # The covariance is the first one, less the outer product of each of the `_removed` rows with itself.
        self._first, self._variances = fit.covariance, np.einsum("sii->si", fit.covariance).copy()
        self._removed, self._count = np.empty_like(fit.covariance), 0

    def costs(self) -> Floats:
        return np.where(self.kept, np.sum(self.head**2 / self._variances.clip(1e-30), axis=0), np.inf)

    def remove(self, node: int) -> None:
        removed = self._removed[:, : self._count]
        row = self._first[:, node] - (removed[:, None, :, node] @ removed)[:, 0]
        root = np.sqrt(row[:, node, None].clip(1e-30))
        row = self._removed[:, self._count] = row / root
        self.head -= row * self.head[:, node, None] / root
        self._variances -= row**2
        self.kept[node], self._count = False, self._count + 1


def removal_costs(fit: Fit) -> Floats:
    """The rise in the summed loss from removing each node's weights."""
    return _Surgery(fit).costs()


def prune(fit: Fit, size: int) -> Draft:
    """Drop the neurons that cost least, among those that no other reads, until `size` are left."""
    draft, surgery, readers = fit.draft, _Surgery(fit), fit.draft.readers()
    first = draft.n_inputs
    for _ in range(draft.size - size):
        neuron = int(np.argmin(np.where(readers == 0, surgery.costs(), np.inf)[first:]))
        surgery.remove(first + neuron)
        np.subtract.at(readers, draft.wires[neuron], 1)
    return draft.with_head(surgery.head).keeping(surgery.kept)


def thin_head(fit: Fit, allowance: float) -> Draft:
    """Zero the head weights that cost least, until the summed loss would rise by more than `allowance`."""
    surgery = _Surgery(fit)
    for _ in range(len(surgery.kept) - 1):
        costs = surgery.costs()
        node = 1 + int(np.argmin(costs[1:]))
        allowance -= costs[node]
        if allowance < 0:
            break
        surgery.remove(node)
    return fit.draft.with_head(surgery.head * surgery.kept)
