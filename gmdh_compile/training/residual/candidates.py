"""Propose neurons for a residual: each is a polynomial of two nodes, seen through a window of its values."""

from typing import NamedTuple

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Singles
from gmdh_compile.training.moments import pair_moments, pairs
from gmdh_compile.training.residual import kernels
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples

# Each layer is a stage of a query and of an ONNX graph, and deeper networks were no more accurate.
MAX_DEPTH = 6
POOL, BEST_PAIRS, RAMPS, SLOPES, BUMPS = 32, 40, 400, 50, 50
# The share of the draws that goes to inputs rather than to neurons.
INPUT_SHARE = 0.7
PAIR_WINDOWS = np.array([(0, 1), (0.1, 0.9), (0, 0.5), (0.5, 1), (0.3, 0.7), (0, 0.1), (0.9, 1)])
QUANTILE_ROWS = 1024
# A window holds at least this share of the rows and this many of them, and spans this share of the values.
MIN_WINDOW, MIN_WINDOW_ROWS, MIN_SPAN = 0.001, 6, 2e-4


class _Shapes(NamedTuple):
    wires: Ints  # [shapes, 2]
    params: Floats  # [shapes, 6]
    windows: Floats  # [shapes, 2]: the quantiles of its values that are to become -1 and 1


def propose(
    draft: Draft,
    examples: Examples,
    values: Singles,
    score: int,
    errors: Singles,
    bends: Singles,
    rng: np.random.Generator,
) -> tuple[Ints, Singles]:
    """Wires and coefficients, from the values of the first examples and one score's slopes."""
    spreads = values[:, :QUANTILE_ROWS].std(axis=1)
    spreads[draft.n_inputs - examples.n_blends : draft.n_inputs] = 0
    odds = _odds(draft, score, spreads)
    if not odds.any():
        return draft.wires[:0], draft.params[:, :0]
    drawn = _Draws(odds, spreads, min(max(MIN_WINDOW, MIN_WINDOW_ROWS / len(examples)), 0.4), rng)
    pool = rng.choice(len(odds), min(POOL, int(np.count_nonzero(odds))), replace=False, p=odds)
    shapes = [_best_pairs(pool, values, errors, bends), drawn.ramps(), drawn.slopes(), drawn.bumps(values, errors)]
    return _through_windows(_Shapes(*map(np.concatenate, zip(*shapes, strict=True))), values)


def _odds(draft: Draft, score: int, spreads: Singles) -> Floats:
    """Nodes that already matter are the likeliest to matter again."""
    # Among few inputs each deserves a try; among many, the weak ones would crowd out the strong.
    focus = 0.5 if draft.n_inputs <= POOL else 1.0
    odds = (np.abs(draft.head[score], dtype=float) * spreads + 1e-9) ** focus * np.sqrt(1 + draft.readers())
    odds *= (spreads > 1e-3) & (draft.depths() < MAX_DEPTH)
    for group, share in ((odds[: draft.n_inputs], INPUT_SHARE), (odds[draft.n_inputs :], 1 - INPUT_SHARE)):
        group *= share / (group.sum() or 1)
    return np.asarray(odds / (odds.sum() or 1))


def _best_pairs(pool: Ints, values: Singles, errors: Singles, bends: Singles) -> _Shapes:
    """GMDH's own search: every pair's quadratic, fitted to the residual at once."""
    members = pairs(len(pool)) if len(pool) > 1 else np.zeros((2, 1), np.int64)
    moments = pair_moments(values[pool], (errors / bends)[None], bends)
    equations = moments.normal_equations(members)
    params = equations.solve(ridge=1e-3 * moments.weight)
    best = np.argsort(-equations.gain(params)[0], kind="stable")[:BEST_PAIRS]
    each = best.repeat(len(PAIR_WINDOWS))
    return _Shapes(pool[members[:, each].T], params[:, 0, each].T, np.tile(PAIR_WINDOWS, (len(best), 1)))


class _Draws(NamedTuple):
    """Random local shapes, which a quadratic fitted to all rows cannot suggest. Tuning may later bend them."""

    odds: Floats
    spreads: Singles
    narrowest: float
    rng: np.random.Generator

    def wires(self, count: int) -> Ints:
        return self.rng.choice(len(self.odds), (count, 2), p=self.odds)

    def widths(self, count: int, low: float, high: float) -> Floats:
        return np.exp(self.rng.uniform(np.log(max(low, self.narrowest)), np.log(high), count))

    def windows(self, count: int, low: float) -> Floats:
        centres, widths = self.rng.random((count, 1)), self.widths(count, low, 1)[:, None]
        return np.asarray(centres + widths * [-0.5, 0.5]).clip(0, 1)

    def ramps(self) -> _Shapes:
        """A step or a hinge in one node."""
        return _Shapes(self.wires(RAMPS), np.tile(np.eye(6)[1], (RAMPS, 1)), self.windows(RAMPS, 0))

    def slopes(self) -> _Shapes:
        """The same along a diagonal of two."""
        wires, params = self.wires(SLOPES), np.zeros((SLOPES, 6))
        params[:, 1:3] = self.rng.normal(size=wires.shape) / self.spreads[wires]
        return _Shapes(wires, params, self.windows(SLOPES, 0.1))

    def bumps(self, values: Singles, errors: Singles) -> _Shapes:
        """An ellipse around a row with a large error."""
        wires, misfit = self.wires(BUMPS), np.square(errors, dtype=float) + 1e-30
        centres = values[wires, self.rng.choice(len(misfit), (BUMPS, 1), p=misfit / misfit.sum())]
        bends = self.rng.lognormal(size=wires.shape) / self.spreads[wires] ** 2
        params = np.c_[np.sum(bends * centres**2, axis=1), -2 * bends * centres, bends, np.zeros(BUMPS)]
        return _Shapes(wires, params, np.c_[np.zeros(BUMPS), self.widths(BUMPS, 0, 0.5)])


def _through_windows(shapes: _Shapes, values: Singles) -> tuple[Ints, Singles]:
    """Rescale each polynomial so that its window fills the clamp."""
    # Shrunk first, so that the clamp does not touch the values whose quantiles are taken.
    params = shapes.params.T / (1e3 * np.abs(shapes.params).sum(axis=1) + 1e-30)
    raw = np.empty((len(shapes.wires), min(values.shape[1], QUANTILE_ROWS)), np.float32)
    kernels.forward(values, shapes.wires, np.ascontiguousarray(params, np.float32), raw)
    raw.sort(axis=1)
    low, high = np.take_along_axis(raw, (shapes.windows * (raw.shape[1] - 1)).astype(int), axis=1).T.astype(float)
    width = high - low
    usable = width > MIN_SPAN * (raw[:, -1] - raw[:, 0]) + 1e-5 * np.abs(low) + 1e-12
    # An open end leaves room for rows beyond those seen here.
    low, high = low - 0.1 * width * (shapes.windows[:, 0] == 0), high + 0.1 * width * (shapes.windows[:, 1] == 1)
    params[0] -= (low + high) / 2
    return shapes.wires[usable], np.ascontiguousarray(params[:, usable] * 2 / (high - low)[usable], np.float32)
