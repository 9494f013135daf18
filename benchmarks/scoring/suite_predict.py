"""`model.predict` beside LightGBM's own, both given the same frame or array."""

from collections.abc import Iterator

import gmdh_compile
from benchmarks.scoring.harness import ROWS, SINGLE_ROWS, Case, Figure, race


def measure(case: Case) -> Iterator[Figure]:
    estimator = gmdh_compile.load(case.model_path).set_params(n_jobs=1)
    for kind, rows in (("frame", case.rows), ("array", case.peer_x)):
        singles = [rows[row : row + 1] for row in range(SINGLE_ROWS)]
        for name, unit, scale, batches in (
            ("batch", "ns a row", 1e9 / ROWS, [rows]),
            ("one row", "µs", 1e6 / SINGLE_ROWS, singles),
        ):
            ours, peer = race(
                lambda batches=batches: [estimator.predict(batch) for batch in batches],
                lambda batches=batches: [case.booster.predict(batch, num_threads=1) for batch in batches],
                seconds=0.3,
            )
            yield Figure(f"`predict`, {kind}, {name}", unit, ours * scale, peer * scale)
