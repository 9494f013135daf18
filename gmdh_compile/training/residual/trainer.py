"""Residual growth from start to finish: grow a committee, distil it, and fit the result to all rows."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from gmdh_compile.arrays import Floats
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, NumberTarget
from gmdh_compile.network.model import Layer
from gmdh_compile.training.dataset import Dataset, Trained
from gmdh_compile.training.residual.choosing import choose_inputs
from gmdh_compile.training.residual.committee import train_committee
from gmdh_compile.training.residual.contrasts import find_contrasts
from gmdh_compile.training.residual.distillation import distil
from gmdh_compile.training.residual.examples import Loss
from gmdh_compile.training.residual.sampling import search_sample
from gmdh_compile.training.residual.screening import narrow

# The search for structure sees at most this many rows, and this many cells.
SAMPLE_ROWS, SAMPLE_CELLS = 60_000, 12_000_000


def train(dataset: Dataset, max_neurons: int, robust: bool) -> Trained:
    target = dataset.target
    if robust and isinstance(target, ClassTarget):
        raise InputError(f"the robust loss is for a number, but {target.name!r} holds classes")
    sample_rows = min(SAMPLE_ROWS, SAMPLE_CELLS // len(dataset.columns))
    sample, shifts = search_sample(dataset, sample_rows)
    loss: Loss = "log" if isinstance(target, ClassTarget) else "robust" if robust else "squared"
    if robust and isinstance(target, NumberTarget):
        target = _robustly_scaled(target, sample.y)
    inputs = choose_inputs(dataset, sample, target, loss)
    inputs = dataclasses.replace(inputs, contrasts=find_contrasts(inputs, sample, max_neurons // 2))
    max_neurons -= len(inputs.contrasts)

    rng = np.random.default_rng(dataset.seed)
    order = rng.permutation(len(sample))
    examples, folds = inputs.examples(sample).take(order), inputs.folds(sample)[order]
    narrowing = narrow(examples)
    searched, origins = narrowing.examples, inputs.origins.narrowed(narrowing.kept, len(narrowing.blends))
    committee = train_committee(searched, folds, max_neurons, rng, dataset.jobs, dataset.progress)
    draft = narrowing.widened(distil(committee, searched, origins, max_neurons, rng, dataset))
    if sample_rows < dataset.n_rows:
        # SciPy's solvers take a tenth of a second to import, which a small table would notice.
        from gmdh_compile.training.residual.all_rows import fit_to_all_rows

        draft.head[:, 0] -= shifts
        if not inputs.contrasts:
            used = draft.in_use()
            draft, inputs = draft.keeping(used), inputs.keeping(used[: draft.n_inputs])
        draft = fit_to_all_rows(draft, dataset, inputs, sample_rows, rng)

    unit = target.spread if isinstance(target, NumberTarget) else 1.0
    history = tuple(_in_units(layer, unit) for layer in committee.history)
    return Trained(inputs.freeze(draft, dataset.columns, dataset.target), history)


def _robustly_scaled(target: NumberTarget, y: Floats) -> NumberTarget:
    """Gross errors would otherwise set the scale. For normal data this is the mean and standard deviation."""
    low, median, high = np.quantile(y, [0.16, 0.5, 0.84]).tolist()
    # Where most rows share one value, such as 0, the others' typical distance from it sets the scale.
    spread = (high - low) / 2 or float(np.median(np.abs(y[y != median] - median)) if np.ptp(y) else target.spread)
    return replace(target, mean=median, spread=spread)


def _in_units(layer: Layer, unit: float) -> Layer:
    assert layer.control_error is not None
    return replace(layer, training_error=layer.training_error * unit, control_error=layer.control_error * unit)
