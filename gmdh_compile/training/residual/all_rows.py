"""When the search saw only a sample, bring the other rows to bear on the coefficients."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gmdh_compile.arrays import Ints, Mask
from gmdh_compile.training.dataset import Batch, Dataset
from gmdh_compile.training.residual.distillation import TRUTH
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples
from gmdh_compile.training.residual.gauss_newton import descend
from gmdh_compile.training.residual.inputs import Inputs
from gmdh_compile.training.residual.tuning import BATCH_ROWS, tune

# Adam moves neurons far better than a few passes of sums can, but needs its rows in memory and in random order.
TUNING_ROWS, TUNING_CELLS = 1_000_000, 10_000_000
# The draft is already near its best, so the rate is low.
EPOCHS, MIN_STEPS, RATE = 10, 30_000, 0.002
CURVATURE_ROWS = 16_384


def fit_to_all_rows(
    draft: Draft, dataset: Dataset, inputs: Inputs, searched_rows: int, rng: np.random.Generator
) -> Draft:
    dataset.progress("Fitting to all rows", 0.0)
    lessons = partial(_lessons, draft, inputs, dataset.sampler(searched_rows))
    limit = min(TUNING_ROWS, TUNING_CELLS // (draft.n_inputs + len(draft.head))) if draft.size else CURVATURE_ROWS
    sample = Examples.join(list(dataset.sampled(limit).gather(lessons)))
    sample = sample.take(rng.permutation(len(sample)))
    draft = tune(draft, sample, max(MIN_STEPS, EPOCHS * len(sample) // BATCH_ROWS), 0.0, rng, RATE)
    if draft.size and len(sample) == dataset.n_rows:
        return draft
    steering = sample.take(np.arange(min(len(sample), CURVATURE_ROWS)))
    del sample
    return descend(draft, dataset.batches.map(lessons), steering, rng, dataset.progress)


def _lessons(draft: Draft, inputs: Inputs, was_searched: Callable[[Ints], Mask], batch: Batch) -> Examples:
    """Rows that the search saw lean towards the draft's own answers, which keeps its regularisation."""
    examples, seen = inputs.examples(batch), was_searched(batch.rows)
    answers = examples.predictions(draft.scores(examples.inputs.compress(seen, axis=1)))
    examples.wanted[:, seen] = answers + TRUTH * (examples.wanted[:, seen] - answers)
    return examples
