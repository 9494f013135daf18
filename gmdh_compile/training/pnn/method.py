"""The PNN trainer's settings, and the way from a dataset to its polynomial."""

from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.graph import Feature, encode
from gmdh_compile.network.polynomial import MAX_POWER
from gmdh_compile.training.dataset import Dataset, Trained
from gmdh_compile.training.pnn.assembly import assemble
from gmdh_compile.training.pnn.coefficients import Structure, least_squares, skipping_outliers
from gmdh_compile.training.pnn.factors import choose_factors
from gmdh_compile.training.pnn.problem import EXACT, Problem
from gmdh_compile.training.pnn.selection import folds, select

LIMITS = {"max_power": MAX_POWER, "max_terms": 100}
# The structure is searched for on a sample of about this many cells.
SAMPLE_CELLS, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 500_000, 2_000, 10_000
# The median absolute deviation of normal noise, in standard deviations.
MAD_OF_NORMAL = 0.6745


@dataclass(frozen=True)
class PNN:
    """A limit that is None is chosen by cross-validation. The constant does not count as a term."""

    name: ClassVar[str] = "pnn"

    max_power: int | None = None
    max_terms: int | None = None
    robust: bool = False

    def __post_init__(self) -> None:
        # Settings are stored in the model file, so NumPy's values become plain ones.
        for name, limit in LIMITS.items():
            if (value := getattr(self, name)) is not None:
                if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= limit:
                    raise InputError(f"{name} must be a whole number from 1 to {limit}, not {value!r}")
                object.__setattr__(self, name, int(value))
        if not isinstance(self.robust, bool | np.bool_):
            raise InputError(f"robust must be True or False, not {self.robust!r}")
        object.__setattr__(self, "robust", bool(self.robust))

    def train(self, dataset: Dataset) -> Trained:
        if isinstance(dataset.target, ClassTarget):
            raise InputError(
                f"PNN predicts numbers, but the target {dataset.target.name!r} holds classes: "
                "use another method, or --task regression if they are numbers"
            )
        rows = np.clip(SAMPLE_CELLS // max(len(dataset.columns), 1), MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS)
        sample = dataset.sample(int(rows))
        factors = choose_factors(dataset.columns, sample.x)
        centre = float(np.median(sample.y))
        spread = (self.robust and _robust_spread(sample.y - centre)) or dataset.target.spread
        held_out = folds(sample.rows, dataset.seed)
        problem = Problem(
            x=np.concatenate([np.ones((1, len(sample))), encode(factors, sample.x)]),
            y=(sample.y - centre) / spread,
            weight=sample.weight / sample.weight.mean(),
            held_out=held_out[-1:] if self.max_power and self.max_terms else held_out,
            robust=self.robust,
            jobs=dataset.jobs,
        )
        chosen = select(problem, self.max_power, self.max_terms, dataset.progress)
        structure = _structure(factors, chosen.terms[-1], centre)
        dataset.progress("Fitting the coefficients", 0.0)
        if self.robust:
            regression = skipping_outliers(dataset, structure, sample, chosen.weight[-1] > 0, EXACT * spread)
        else:
            regression = least_squares(dataset, structure)
        network = assemble(dataset, structure, regression.coefficients())
        return Trained(network, outlier_rows=tuple(regression.outliers.tolist()))


def _robust_spread(deviations: Floats) -> float:
    return float(np.median(np.abs(deviations))) / MAD_OF_NORMAL


def _structure(factors: tuple[Feature, ...], terms: Ints, centre: float) -> Structure:
    """The search's terms over just the factors that they use."""
    used = np.unique(terms[terms > 0]).tolist()
    monomials = {(), *(tuple(sorted(used.index(factor) for factor in term if factor)) for term in terms.tolist())}
    ordered = sorted(monomials, key=lambda monomial: (len(monomial), monomial))
    return Structure(tuple(factors[factor - 1] for factor in used), tuple(ordered), centre)
