"""Shrink a committee to one small network that gives nearly its answers."""

from dataclasses import replace

import numpy as np

from gmdh_compile.training.dataset import Dataset
from gmdh_compile.training.residual.committee import Committee
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples
from gmdh_compile.training.residual.growth import grow
from gmdh_compile.training.residual.head import Fit, fit_head, prune, thin_head
from gmdh_compile.training.residual.synthetic import Origins, rows_nearby
from gmdh_compile.training.residual.tuning import tune

# Made-up rows: this many for each real one, and at most this many rows and cells in all.
ROWS_EACH, MADE_ROWS, MADE_CELLS = 30, 20_000, 3_000_000
# On real rows the lesson is this far from the committee's answer towards the truth.
TRUTH = 0.5
# Each pruning keeps this share of the neurons.
KEEP = 0.75
STEPS, LAST_STEPS = 1000, 8000
# At the end this share of the neurons is put up against fresh candidates, this many times.
CHALLENGED, CHALLENGES = 0.12, 4
# A smaller network may cost this share of the loss at 1,000 rows, and less on larger tables, which can resolve less.
TOLERANCE = 0.01
RIDGE = 1e-5


def distil(
    committee: Committee,
    examples: Examples,
    origins: Origins,
    max_neurons: int,
    rng: np.random.Generator,
    dataset: Dataset,
) -> Draft:
    lessons = _lessons(committee.draft, examples, origins, rng)
    expected = committee.control_loss**2 if examples.loss == "robust" else committee.control_loss
    allowance = TOLERANCE * expected * min(1, np.sqrt(1000 / dataset.n_rows))
    # Nothing here is noisy enough to need a ridge, but it keeps weights from growing only to cancel.
    ridge = np.r_[0.0, np.full(len(committee.draft.ridge) - 1, RIDGE * len(lessons) * expected)]
    steps = min(STEPS, 10 * len(examples))

    def refitted(draft: Draft) -> Fit:
        return fit_head(draft, lessons, by_evidence=False)

    def tuned(draft: Draft, steps: int) -> Fit:
        return refitted(tune(draft, lessons, steps, 0.0, rng))

    fit, lowest = refitted(replace(committee.draft, ridge=ridge)), np.inf
    while size := fit.draft.size:
        dataset.progress("Shrinking them to one", 1 - size / committee.draft.size)
        if size <= max_neurons:
            lowest = min(lowest, lessons.mean_loss(fit.scores))
        fewer = min(int(size * KEEP), 2 * max(max_neurons, 100))
        smaller = tuned(prune(fit, max(fewer, max_neurons) if size > max_neurons else fewer), steps)
        if lessons.mean_loss(smaller.scores) > lowest + allowance:
            break
        fit = smaller
    if size:
        for _ in range(CHALLENGES):
            draft, _ = grow(fit, lessons, max(3, int(CHALLENGED * size)), rng)
            fit = refitted(prune(tuned(refitted(draft).draft, steps), size))
        fit = tuned(fit.draft, steps * LAST_STEPS // STEPS)
    return thin_head(fit, allowance * len(lessons) / 4)


def _lessons(committee: Draft, examples: Examples, origins: Origins, rng: np.random.Generator) -> Examples:
    count = min(ROWS_EACH * len(examples), MADE_ROWS, MADE_CELLS // len(examples.inputs))
    made, sources = rows_nearby(examples.inputs, origins, count, rng)
    rows = np.hstack([examples.inputs, made])
    parts = np.array_split(rows, 1 + rows.shape[1] // 4096, axis=1)
    wanted = examples.predictions(np.hstack([committee.scores(part) for part in parts]))
    if committee.size and examples.loss != "robust":
        wanted[:, : len(examples)] += TRUTH * (examples.wanted - wanted[:, : len(examples)])
    weight = np.r_[examples.weight, examples.weight[sources]]
    lessons = Examples(rows, wanted, weight, "log" if examples.classify else "squared", examples.n_blends)
    return lessons.take(rng.permutation(len(weight)))
