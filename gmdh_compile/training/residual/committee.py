"""Grow several networks side by side, each with control rows of its own, for as long as their average improves."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Ints
from gmdh_compile.network.model import Layer
from gmdh_compile.tables.blocks import in_threads
from gmdh_compile.training.dataset import Progress
from gmdh_compile.training.residual.draft import Draft, average
from gmdh_compile.training.residual.examples import Examples
from gmdh_compile.training.residual.growth import grow
from gmdh_compile.training.residual.head import Fit, fit_head
from gmdh_compile.training.residual.inputs import FOLDS
from gmdh_compile.training.residual.tuning import BATCH_ROWS, tune

LINEAR_STEPS = 6
# Each round tunes for this many passes over the rows, within these numbers of steps.
EPOCHS, STEPS = 20, (50, 1000)
DECAY = 0.03
# Growth stops after this many rounds that each fail to gain this share of the loss.
PATIENCE, MIN_GAIN = 4, 0.002
# Under so many rows: the pairs of members, and their most neurons. Small tables need more members to average the noise
# away, and large ones can support larger members.
PLAN = ((2000, 5, 64), (6000, 3, 96), (np.inf, 2, 128))
# The ridges leave well-separated classes underconfident. The prior is in deviance, per squared logarithm of the factor.
SHARPENINGS, SHARPENING_PRIOR = np.geomspace(1, 2, 9), 25.0


@dataclass(frozen=True)
class Committee:
    draft: Draft
    # The average's expected loss on new rows.
    control_loss: float
    history: tuple[Layer, ...]


@dataclass(frozen=True)
class _Member:
    fit: Fit
    training: Examples
    control: Examples
    rng: np.random.Generator
    candidates: int = 0

    def grown(self, size: int) -> _Member:
        draft, candidates = grow(self.fit, self.training, size - self.fit.draft.size, self.rng)
        return replace(self, fit=_tuned(draft, self.training, self.rng), candidates=candidates)


def _tuned(draft: Draft, examples: Examples, rng: np.random.Generator) -> Fit:
    steps = int(np.clip(EPOCHS * len(examples) / BATCH_ROWS, *STEPS))
    return fit_head(tune(fit_head(draft, examples).draft, examples, steps, DECAY, rng), examples)


def train_committee(
    examples: Examples, folds: Ints, max_neurons: int, rng: np.random.Generator, jobs: int, progress: Progress
) -> Committee:
    empty = Draft.empty(len(examples.inputs), len(examples.wanted))
    n_pairs, largest = next(plan[1:] for plan in PLAN if len(examples) < plan[0])
    largest = largest * max(max_neurons, 128) // 128 if max_neurons else 0
    held = [folds == fold for fold in range(FOLDS) if 0 < np.count_nonzero(folds == fold) < len(folds)][:n_pairs]
    if not held:
        linear = fit_head(empty, examples, LINEAR_STEPS)
        return Committee(linear.draft, examples.mean_loss(linear.scores), ())

    def start(control: np.ndarray) -> tuple[Fit, Examples, Examples]:
        training = examples.take(~control)
        return fit_head(empty, training, LINEAR_STEPS), training, examples.take(control)

    members = [_Member(*shared, own) for shared in in_threads(start, held, jobs) for own in rng.spawn(2)]
    history: list[Layer] = []
    best_drafts, best, best_round, size = None, _judge(members), 0, 0
    while size < largest and len(history) - best_round < PATIENCE:
        progress("Growing networks", size / largest)
        size = min(size + min(2 + size // 2, 12 + size // 12), largest)
        members = list(in_threads(partial(_Member.grown, size=size), members, jobs))
        verdict = _judge(members)
        history.append(verdict.layer)
        if verdict.loss < (1 - MIN_GAIN) * best.loss:
            best_drafts, best, best_round = [member.fit.draft for member in members], verdict, len(history)
    if best_drafts:
        tuned = in_threads(lambda k: _tuned(best_drafts[k], examples, members[k].rng).draft, range(len(members)), jobs)
        draft = average(list(tuned))
    else:
        draft = fit_head(empty, examples, LINEAR_STEPS).draft
    return Committee(draft.with_head(draft.head * best.sharpening), best.loss, tuple(history))


class _Verdict(NamedTuple):
    loss: float
    # The factor on log-odds that calibrates them.
    sharpening: float
    layer: Layer


def _judge(members: list[_Member]) -> _Verdict:
    """The whole committee's loss on the control rows, although only two members left each row out.

    Averaging m members removes the share 1 - 1/m of their disagreement, and a pair shows half of it.
    """
    factors = SHARPENINGS if members[0].control.classify else np.ones(1)
    losses, squares, by_factor = [], [], SHARPENING_PRIOR * np.log(factors) ** 2
    for first, second in zip(members[::2], members[1::2], strict=True):
        control = first.control
        a, b = first.fit.draft.scores(control.inputs), second.fit.draft.scores(control.inputs)
        together = control.losses((a + b) / 2).astype(float)
        disagreement = (control.losses(a) + control.losses(b)) / 2 - together
        trust = min(1 - 2 / len(members), 0.3 * together.mean() / max(disagreement.mean(), 1e-30))
        losses.append(together - trust * disagreement)
        by_factor += [control.mean_loss((a + b) * np.float32(factor / 2)) * len(control) for factor in factors]
        squares.append((first.training.mean_square(first.fit.scores), control.mean_square((a + b) / 2)))
    training_error, control_error = np.sqrt(np.mean(squares, axis=0)).tolist()
    layer = Layer(members[0].candidates, members[0].fit.draft.size, training_error, control_error)
    return _Verdict(float(np.concatenate(losses).mean()), float(factors[by_factor.argmin()]), layer)
