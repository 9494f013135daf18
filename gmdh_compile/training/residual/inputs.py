"""Between the table's units and a draft's: encode batches on the way in, and freeze a network on the way out."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Mask
from gmdh_compile.network.columns import CategoryColumn, ClassTarget, Column, Target
from gmdh_compile.network.encodings import LOOKUP
from gmdh_compile.network.graph import Feature, Head, Network, Neuron, encode
from gmdh_compile.training.category_means import shrunk_means
from gmdh_compile.training.dataset import Batch, Dataset, responses
from gmdh_compile.training.features import MAX_INDICATORS, plain_features, squashed
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples, Loss
from gmdh_compile.training.residual.head import fit_head, removal_costs
from gmdh_compile.training.residual.synthetic import Origins
from gmdh_compile.training.splits import draw

FOLDS = 5
# A rare indicator is scaled as if it had this spread, so that the ridge holds its few rows back.
INDICATOR_SPREAD = 0.35
# Means by category help to order even a few categories, for this many of the scores.
MIN_ORDERED_LEVELS, ORDERED_SCORES = 4, 3
# Predictions may pass the training range of the target by this share of its spread.
OUTPUT_MARGIN = 0.25
# A long-tailed column also stays plain if the head would miss that form this many times more.
LINEAR_ODDS = 10


@dataclass(frozen=True)
class Inputs:
    """A draft's input k + 1 is (features[k] - centres[k]) * scales[k]."""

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

    @property
    def origins(self) -> Origins:
        continuous = [feature.encoding in ("scaled", "squashed") for feature in self.features]
        return Origins(np.array([-1, *(feature.column for feature in self.features)]), np.array([False, *continuous]))

    def keeping(self, inputs: Mask) -> Inputs:
        kept = np.flatnonzero(inputs[1:]).tolist()
        return replace(
            self,
            features=tuple(self.features[k] for k in kept),
            centres=self.centres[kept],
            scales=self.scales[kept],
            fold_means={new: self.fold_means[old] for new, old in enumerate(kept) if old in self.fold_means},
        )

    def folds(self, batch: Batch) -> Ints:
        return (draw(batch.rows, self.seed, "control") * FOLDS).astype(np.int64)

    def examples(self, batch: Batch) -> Examples:
        inputs = np.ones((1 + len(self.features), len(batch)), np.float32)
        folds = self.folds(batch) if self.fold_means else None
        for k, feature in enumerate(self.features):
            if k in self.fold_means:
                values = self.fold_means[k][folds, batch.x[feature.column].astype(np.intp)]
            else:
                values = encode([feature], batch.x)[0]
            inputs[k + 1] = (values - self.centres[k]) * self.scales[k]
        wanted = responses(self.target, batch.y).clip(-1e6, 1e6).astype(np.float32)
        return Examples(inputs, wanted, (batch.weight / self.mean_weight).clip(1e-12).astype(np.float32), self.loss)

    def freeze(self, draft: Draft, columns: tuple[Column, ...], target: Target) -> Network:
        """The draft over the features themselves, with the standardisation folded into its coefficients."""
        slopes = np.r_[0.0, self.scales, np.ones(draft.size)]
        offsets = np.r_[1.0, -self.centres * self.scales, np.zeros(draft.size)]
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
        return Network(columns, target, self.features, neurons, head)


def choose_inputs(dataset: Dataset, sample: Batch, target: Target, loss: Loss) -> Inputs:
    blank = Inputs((), np.zeros(0), np.zeros(0), {}, target, loss, float(sample.weight.mean()), dataset.seed)
    features = _with_tails_squashed(blank, plain_features(dataset, sample), sample)
    return _with_category_means(_extended(blank, features, {}, sample), dataset, sample)


def _with_tails_squashed(blank: Inputs, features: list[Feature], sample: Batch) -> list[Feature]:
    """A long tail lends a few rows great leverage, so the plain form stays only if the target is linear in it."""
    tails = {f: tail for f in features if f.encoding == "scaled" and (tail := squashed(f, sample.x[f.column]))}
    if not tails:
        return features
    both = _extended(blank, [*features, *tails.values()], {}, sample)
    examples = both.examples(sample)
    fit = fit_head(Draft.empty(len(examples.inputs), len(examples.wanted)), examples)
    noise = 1.0 if examples.classify else examples.mean_square(fit.scores)
    worth = defaultdict(float, zip(both.features, removal_costs(fit)[1:].tolist(), strict=True))
    linear = {f for f, tail in tails.items() if worth[f] > LINEAR_ODDS * max(worth[tail], noise)}
    return [tails[f] if f in tails and f not in linear else f for f in features] + [
        tails[f] for f in tails if f in linear
    ]


def _extended(inputs: Inputs, features: list[Feature], fold_means: dict[Feature, Floats], sample: Batch) -> Inputs:
    """With those of the features that vary. Each gets a spread of 1/2, so that squares are of the same size."""
    for feature in features:
        values = encode([feature], sample.x)[0]
        spread, width = float(values.std()), float(np.ptp(values))
        if spread > 1e-9:
            two_valued = ((values == values.min()) | (values == values.max())).all()
            own = {len(inputs.features): fold_means[feature]} if feature in fold_means else {}
            inputs = replace(
                inputs,
                features=(*inputs.features, feature),
                centres=np.r_[inputs.centres, values.mean()],
                scales=np.r_[inputs.scales, 0.5 / max(spread, INDICATOR_SPREAD * width * two_valued)],
                fold_means=inputs.fold_means | own,
            )
    return inputs


def _with_category_means(inputs: Inputs, dataset: Dataset, sample: Batch) -> Inputs:
    """Means of the target, and where indicators leave categories out, means of what a linear model misses."""
    categories = {k: column for k, column in enumerate(dataset.columns) if isinstance(column, CategoryColumn)}
    if all(column.missing_code < MIN_ORDERED_LEVELS for column in categories.values()):
        return inputs
    examples, folds = inputs.examples(sample), inputs.folds(sample)
    wanted = examples.tamed.astype(float)
    features, fold_means = [], {}
    for index, column in categories.items():
        codes, n_codes = sample.x[index].astype(np.int64), column.unseen_code + 1
        many = column.missing_code > MAX_INDICATORS
        explained = list(wanted[:ORDERED_SCORES]) if column.missing_code >= MIN_ORDERED_LEVELS else []
        if many:
            others = examples.inputs[inputs.origins.columns != index]
            gram = np.dot(others, others.T) + np.eye(len(others)) * (1e-4 * len(sample) + len(others) / 4)
            explained += list(wanted - np.linalg.solve(gram, others @ wanted.T).T @ others)
        for response in explained:
            features.append(
                Feature(LOOKUP, index, tuple(shrunk_means(codes, response, sample.weight, n_codes).tolist()))
            )
            if many:
                rests = [folds != fold for fold in range(FOLDS)]
                tables = [shrunk_means(codes[rest], response[rest], sample.weight[rest], n_codes) for rest in rests]
                fold_means[features[-1]] = np.array(tables)
    return _extended(inputs, features, fold_means, sample)
