"""What every scoring benchmark shares: the fitted pair of models, the rows, and the way to time them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

import gmdh_compile
from gmdh_compile.arrays import Floats
from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions, TargetName
from gmdh_compile.network.model import Model
from gmdh_compile.network.model_file import read_model

ROWS = 10_000
# Of those, how many are scored one at a time where a call is slow.
SINGLE_ROWS = 500
JITTER = 0.05


@dataclass(frozen=True)
class Case:
    """One table. Its columns are all numbers, and its target is a number."""

    name: str
    model_path: Path
    model: Model
    booster: lightgbm.Booster
    # Every input column of the table, in the order that the booster reads them.
    rows: pd.DataFrame
    # A scratch folder of this case's own.
    folder: Path

    @property
    def x(self) -> Floats:
        """[rows, columns], with the columns that our model reads, in its order."""
        return np.ascontiguousarray(self.rows[[column.name for column in self.model.network.columns]])

    @property
    def peer_x(self) -> Floats:
        return np.ascontiguousarray(self.rows)

    def export(self, target: TargetName, **options: object) -> dict[str, bytes]:
        return generate(self.model, target, ExportOptions(**options))


@dataclass(frozen=True)
class Figure:
    """One measurement of ours and of the peer's, of which less is better."""

    name: str
    unit: str
    ours: float
    peer: float


def prepare(name: str, tables: Path, cache: Path) -> Case:
    """Fit both models with their defaults, unless the cache already holds them."""
    table = pd.read_csv(tables / f"{name}.csv.gz")
    inputs, target = table.iloc[:, :-1].astype(float), table.iloc[:, -1]
    folder = cache / name
    folder.mkdir(parents=True, exist_ok=True)
    ours, theirs = folder / "model.json", folder / "lightgbm.txt"
    if not ours.exists():
        gmdh_compile.GMDHRegressor().fit(inputs, target).save(ours)
    if not theirs.exists():
        lightgbm.LGBMRegressor(verbose=-1).fit(inputs.to_numpy(), target).booster_.save_model(theirs)
    return Case(name, ours, read_model(ours), lightgbm.Booster(model_file=theirs), _distinct_rows(inputs), folder)


def _distinct_rows(inputs: pd.DataFrame) -> pd.DataFrame:
    """Real rows with a little noise. Repeated rows would teach the branch predictor the trees' paths."""
    rng = np.random.default_rng(0)
    drawn = inputs.iloc[rng.integers(len(inputs), size=ROWS)].reset_index(drop=True)
    return drawn + rng.normal(0, JITTER, drawn.shape) * inputs.std().to_numpy()


def race(*contenders: Callable[[], object], seconds: float = 1.0) -> list[float]:
    """Each contender's best time in seconds. They take turns, at least three each, so that noise hits all alike."""
    best, rounds, deadline = [np.inf] * len(contenders), 0, time.perf_counter() + seconds
    while rounds < 3 or time.perf_counter() < deadline:
        for k, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[k] = min(best[k], time.perf_counter() - start)
        rounds += 1
    return best
