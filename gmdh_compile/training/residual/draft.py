"""A network while it grows: float32 arrays over standardised inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask, Singles
from gmdh_compile.training.residual import kernels


@dataclass(frozen=True)
class Draft:
    """Nodes are the constant 1 and the inputs, then the neurons, which are quadratics clamped to [-1, 1]."""

    wires: Ints  # [neurons, 2]
    params: Singles  # [6, neurons]
    head: Singles  # [scores, nodes]
    ridge: Floats  # [nodes]: the penalty on each node's head weights

    @staticmethod
    def empty(n_inputs: int, n_scores: int) -> Draft:
        ridge = np.r_[0.0, np.ones(n_inputs - 1)]
        return Draft(np.zeros((0, 2), np.int64), zeros(6, 0), zeros(n_scores, n_inputs), ridge)

    @property
    def size(self) -> int:
        return len(self.wires)

    @property
    def n_inputs(self) -> int:
        return len(self.ridge) - self.size

    def values(self, inputs: Singles) -> Singles:
        values = np.empty((len(self.ridge), inputs.shape[1]), np.float32)
        values[: len(inputs)] = inputs
        kernels.forward(values, self.wires, self.params, values[len(inputs) :])
        return values

    def scores(self, inputs: Singles) -> Singles:
        return np.asarray(np.dot(self.head, self.values(inputs)))

    def terms(self, values: Singles) -> Singles:
        """What each coefficient multiplies [neurons, 6, rows]."""
        a, b = values[self.wires[:, 0]], values[self.wires[:, 1]]
        return np.stack([np.ones_like(a), a, b, a * a, b * b, a * b], axis=1)

    def depths(self) -> Ints:
        depths = [0] * self.n_inputs
        for a, b in self.wires.tolist():
            depths.append(1 + max(depths[a], depths[b]))
        return np.array(depths)

    def readers(self) -> Ints:
        """How many times each node is read by a neuron."""
        return np.bincount(self.wires.ravel(), minlength=len(self.ridge))

    def in_use(self) -> Mask:
        """The constant, every neuron, and the inputs that something reads."""
        nodes = np.arange(len(self.ridge))
        return np.asarray((nodes == 0) | (nodes >= self.n_inputs) | self.head.any(axis=0) | (self.readers() > 0))

    def adding(self, wires: Ints, params: Singles, ridge: float) -> Draft:
        return Draft(
            np.vstack([self.wires, wires]),
            np.ascontiguousarray(np.hstack([self.params, params])),
            np.hstack([self.head, zeros(len(self.head), len(wires))]),
            np.r_[self.ridge, np.full(len(wires), ridge)],
        )

    def keeping(self, nodes: Mask) -> Draft:
        neurons, renumber = nodes[self.n_inputs :], np.cumsum(nodes) - 1
        return Draft(
            renumber[self.wires[neurons]],
            self.params.compress(neurons, axis=1),
            self.head.compress(nodes, axis=1),
            self.ridge[nodes],
        )

    def with_head(self, head: Floats | Singles) -> Draft:
        return replace(self, head=np.ascontiguousarray(head, np.float32))


def average(drafts: Sequence[Draft]) -> Draft:
    """One network whose scores are the mean of theirs."""
    first = drafts[0].n_inputs
    merged = drafts[0].keeping(np.arange(len(drafts[0].ridge)) < first)
    for draft in drafts:
        merged = merged.adding(np.where(draft.wires < first, draft.wires, draft.wires + merged.size), draft.params, 1.0)
    shared = np.sum([draft.head[:, :first] for draft in drafts], axis=0)
    return merged.with_head(np.hstack([shared, *(draft.head[:, first:] for draft in drafts)]) / len(drafts))


def zeros(*shape: int) -> Singles:
    return np.zeros(shape, np.float32)
