"""Between the table's units and a draft's: encode batches on the way in, and freeze a network on the way out."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.columns import ClassTarget, Column, Target
from gmdh_compile.network.expression import evaluate
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network, Neuron, encode
from gmdh_compile.training.dataset import Batch, responses
from gmdh_compile.training.repeats import Repeats
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples, Loss
from gmdh_compile.training.residual.synthetic import Origins
from gmdh_compile.training.splits import draw

FOLDS = 5
# Predictions may pass the training range of the target by this share of its spread.
OUTPUT_MARGIN = 0.25


@dataclass(frozen=True)
class Inputs:
    """A draft's input k + 1 is (features[k] - centres[k]) * scales[k]. The contrasts follow as they are."""

    features: tuple[Feature, ...]
    centres: Floats
    scales: Floats
    # By feature: category means [folds, codes] that leave each fold out, so that no row sees its own target.
    fold_means: dict[int, Floats]
    # A number target's mean and spread here are those that standardise it.
    target: Target
    loss: Loss
    mean_weight: float
    seed: int
    repeats: Repeats
    # Linear neurons over two features each.
    contrasts: tuple[Neuron, ...] = ()

    @property
    def origins(self) -> Origins:
        continuous = [feature.encoding in ("scaled", "squashed") for feature in self.features]
        columns = [-1, *(feature.column for feature in self.features), *[-1] * len(self.contrasts)]
        return Origins(np.array(columns), np.array([False, *continuous, *[True] * len(self.contrasts)]))

    def keeping(self, inputs: Mask) -> Inputs:
        """For inputs without contrasts, whose wires would shift."""
        kept = np.flatnonzero(inputs[1:]).tolist()
        return replace(
            self,
            features=tuple(self.features[k] for k in kept),
            centres=self.centres[kept],
            scales=self.scales[kept],
            fold_means={new: self.fold_means[old] for new, old in enumerate(kept) if old in self.fold_means},
        )

    def folds(self, batch: Batch) -> Ints:
        return (draw(self.repeats.originals(batch.rows), self.seed, "control") * FOLDS).astype(np.int64)

    def examples(self, batch: Batch) -> Examples:
        inputs = np.ones((1 + len(self.features) + len(self.contrasts), len(batch)), np.float32)
        folds = self.folds(batch) if self.fold_means else None
        for k, feature in enumerate(self.features):
            if k in self.fold_means:
                values = self.fold_means[k][folds, batch.x[feature.column].astype(np.intp)]
            else:
                values = encode([feature], batch.x)[0]
            inputs[k + 1] = (values - self.centres[k]) * self.scales[k]
        for row, contrast in zip(inputs[1 + len(self.features) :], self.contrasts, strict=True):
            a, b = encode([self.features[k] for k in contrast.inputs], batch.x)
            row[:] = np.clip(
                evaluate(FUNCTIONS[contrast.function].expr, [a, b], contrast.params), *contrast.bounds or ()
            )
        wanted = responses(self.target, batch.y).clip(-1e6, 1e6).astype(np.float32)
        return Examples(inputs, wanted, (batch.weight / self.mean_weight).clip(1e-12).astype(np.float32), self.loss)

    def freeze(self, draft: Draft, columns: tuple[Column, ...], target: Target) -> Network:
        """The draft over the features themselves, with the standardisation folded into its coefficients."""
        slopes = np.r_[0.0, self.scales, np.ones(len(self.contrasts) + draft.size)]
        offsets = np.r_[1.0, -self.centres * self.scales, np.zeros(len(self.contrasts) + draft.size)]
        (sa, sb), (oa, ob) = slopes[draft.wires.T], offsets[draft.wires.T]
        p0, p1, p2, p3, p4, p5 = draft.params.astype(float)
        params = np.array([
            p0 + p1 * oa + p2 * ob + p3 * oa * oa + p4 * ob * ob + p5 * oa * ob,
            (p1 + 2 * p3 * oa + p5 * ob) * sa,
            (p2 + 2 * p4 * ob + p5 * oa) * sb,
            p3 * sa * sa,
            p4 * sb * sb,
            p5 * sa * sb,
        ])  # fmt: skip
        # Training had no more digits than this, and C can then store the coefficients in half the space.
        params = params.astype(np.float32)
        neurons = tuple(
            Neuron("quadratic2", tuple(wires), tuple(coefficients), (-1.0, 1.0))
            for wires, coefficients in zip((draft.wires - 1).tolist(), params.T.tolist(), strict=True)
        )
        weights, biases, bounds = (draft.head * slopes)[:, 1:], draft.head @ offsets, None
        if not isinstance(self.target, ClassTarget):
            weights, biases = weights * self.target.spread, biases * self.target.spread + self.target.mean
            margin = OUTPUT_MARGIN * self.target.spread
            bounds = (self.target.low - margin, self.target.high + margin)
        link = "none" if bounds else "logistic"
        nodes = tuple(range(weights.shape[1]))
        head = Head(nodes, tuple(map(tuple, weights.tolist())), tuple(biases.tolist()), link, bounds)  # type: ignore[arg-type]
        return Network(columns, target, self.features, self.contrasts + neurons, head)
