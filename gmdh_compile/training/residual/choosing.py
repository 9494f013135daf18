"""Choose the default trainer's inputs: the plain features, tamed tails, and means by category."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import compress
from operator import add
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import CategoryColumn, Target
from gmdh_compile.network.encodings import LOOKUP
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.training.category_means import CategorySums
from gmdh_compile.training.dataset import Batch, Dataset
from gmdh_compile.training.features import MAX_INDICATORS, plain_features, squashed
from gmdh_compile.training.repeats import find_repeats
from gmdh_compile.training.residual.curvature import curvature_of
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Loss
from gmdh_compile.training.residual.head import fit_head, removal_costs
from gmdh_compile.training.residual.inputs import FOLDS, Inputs

# A rare indicator is scaled as if it had this spread, so that the ridge holds its few rows back.
INDICATOR_SPREAD = 0.35
# Means by category help to order even a few categories, for this many of the scores.
MIN_ORDERED_LEVELS, ORDERED_SCORES = 4, 3
# Those means have seen each row's target, so they are used only where that is a small part of them.
MIN_F_RATIO = 8
# A long-tailed column also stays plain if the head would miss that form this many times more.
LINEAR_ODDS = 10


def choose_inputs(dataset: Dataset, sample: Batch, target: Target, loss: Loss) -> Inputs:
    repeats = find_repeats(dataset.columns, sample)
    blank = Inputs((), np.zeros(0), np.zeros(0), {}, target, loss, float(sample.weight.mean()), dataset.seed, repeats)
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
    kept, centres, scales, tables = list(inputs.features), [*inputs.centres], [*inputs.scales], dict(inputs.fold_means)
    for feature in features:
        values = encode([feature], sample.x)[0]
        spread, width = float(values.std()), float(np.ptp(values))
        if spread > 1e-9:
            two_valued = ((values == values.min()) | (values == values.max())).all()
            if feature in fold_means:
                tables[len(kept)] = fold_means[feature]
            kept.append(feature)
            centres.append(values.mean())
            scales.append(0.5 / max(spread, INDICATOR_SPREAD * width * two_valued))
    return replace(inputs, features=tuple(kept), centres=np.array(centres), scales=np.array(scales), fold_means=tables)


class _Categories(NamedTuple):
    column: int
    n_codes: int
    # Where indicators leave categories out: a linear model [scores, inputs] of the other columns.
    linear: Floats | None


def _with_category_means(inputs: Inputs, dataset: Dataset, sample: Batch) -> Inputs:
    """Means of the target, and where indicators leave categories out, means of what a linear model misses."""
    columns = {
        index: column
        for index, column in enumerate(dataset.columns)
        if isinstance(column, CategoryColumn) and column.missing_code >= MIN_ORDERED_LEVELS
    }
    if not columns:
        return inputs
    many = [index for index, column in columns.items() if column.missing_code > MAX_INDICATORS]
    linear = _linear_models(inputs, sample, many) if many else {}
    categories = [_Categories(index, column.unseen_code + 1, linear.get(index)) for index, column in columns.items()]
    all_sums = dataset.batches.reduce(partial(_category_sums, inputs, categories), _add_each)
    features: list[Feature] = []
    fold_means: dict[Feature, Floats] = {}
    for index, sums in zip(columns, all_sums, strict=True):
        means = sums.shrunk_means()
        own = [Feature(LOOKUP, index, tuple(deviations)) for deviations in means.deviations.tolist()]
        if index in many:
            tables = np.stack([sums.shrunk_means(fold).deviations for fold in range(FOLDS)], axis=1)
            fold_means |= dict(zip(own, tables, strict=True))
        features += own if index in many else compress(own, means.f_ratios > MIN_F_RATIO)
    return _extended(inputs, features, fold_means, sample)


def _linear_models(inputs: Inputs, sample: Batch, columns: list[int]) -> dict[int, Floats]:
    """For each of the columns, a ridge regression on the inputs of all the others."""
    examples, models = inputs.examples(sample), {}
    gram = curvature_of(examples.inputs, examples.weight)
    inverse = np.linalg.inv(gram + np.eye(len(gram)) * (1e-4 * len(sample) + len(gram) / 4))
    whole = np.dot(examples.tamed * examples.weight, examples.inputs.T) @ inverse
    for column in columns:
        own = inputs.origins.columns == column
        models[column] = whole - whole[:, own] @ np.linalg.solve(inverse[own][:, own], inverse[own])
    return models


def _category_sums(inputs: Inputs, categories: list[_Categories], batch: Batch) -> list[CategorySums]:
    needs_inputs = any(linear is not None for _, _, linear in categories)
    examples = inputs.keeping(np.full(1 + len(inputs.features), needs_inputs)).examples(batch)
    wanted, folds, sums = examples.tamed.astype(float), inputs.folds(batch), []
    for column, n_codes, linear in categories:
        missed = wanted[:0] if linear is None else wanted - np.dot(linear.astype(np.float32), examples.inputs)
        responses = np.vstack([wanted[:ORDERED_SCORES], missed])
        sums.append(CategorySums.of(batch.x[column], n_codes, responses, batch.weight, folds, FOLDS))
    return sums


def _add_each(first: list[CategorySums], second: list[CategorySums]) -> list[CategorySums]:
    return list(map(add, first, second))
