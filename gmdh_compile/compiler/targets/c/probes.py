"""Rows made up from what the model stores, to measure rounding and for the self-test. None is a row of the user's."""

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.columns import NumberColumn
from gmdh_compile.network.encodings import NUMBER_ENCODINGS
from gmdh_compile.network.graph import Network

GAP_SHARE = 0.03


def probe_rows(network: Network, n_rows: int, rng: np.random.Generator) -> Floats:
    """Column values [columns, rows].

    Real rows crowd around the typical values, and their columns move together. Rows spread evenly would mostly
    drive neurons into their clamps, where rounding vanishes.
    """
    typical = {f.column: f.params[0] for f in network.features if f.encoding in NUMBER_ENCODINGS and f.params}
    reach, together, common = rng.random(n_rows) ** 2, rng.random(n_rows) < 0.25, rng.random(n_rows)
    x = np.empty((len(network.columns), n_rows))
    for position, (values, column) in enumerate(zip(x, network.columns, strict=True)):
        if not isinstance(column, NumberColumn):
            values[:] = rng.integers(column.unseen_code + 1, size=n_rows)
            continue
        if column.boolean:
            values[:] = rng.integers(2, size=n_rows)
        else:
            centre = np.clip(typical.get(position, column.low), column.low, column.high)
            # A little past 1, so that some rows land on the ends of the range.
            side = 2.5 * np.where(together, common, rng.random(n_rows)) - 1.25
            step = side * np.minimum(1, 2 * reach) * np.where(side < 0, centre - column.low, column.high - centre)
            values[:] = np.clip(centre + step, column.low, column.high)
        values[rng.random(n_rows) < GAP_SHARE] = np.nan
    return x
