"""Generated Python beside m2cgen's. Ours reads a mapping and handles gaps; theirs reads a list of floats."""

from collections.abc import Callable, Iterator

import lightgbm
import m2cgen

from benchmarks.scoring.harness import ROWS, Case, Figure, race


def _function(source: str, name: str) -> Callable[..., float]:
    names: dict[str, Callable[..., float]] = {}
    exec(source, names)
    return names[name]


def measure(case: Case) -> Iterator[Figure]:
    # m2cgen takes only the scikit-learn wrapper, and reads only its booster.
    wrapper = lightgbm.LGBMRegressor()
    wrapper._Booster, wrapper.fitted_ = case.booster, True
    our_source, peer_source = case.export("python")["model.py"].decode(), m2cgen.export_to_python(wrapper)
    predict, score = _function(our_source, "predict"), _function(peer_source, "score")
    mappings, lists = case.rows.to_dict("records"), case.peer_x.tolist()
    ours, peer = race(lambda: list(map(predict, mappings)), lambda: list(map(score, lists)))
    yield Figure("Python, one row", "µs", ours / ROWS * 1e6, peer / ROWS * 1e6)
    yield Figure("Python source", "kB", len(our_source) / 1000, len(peer_source) / 1000)
