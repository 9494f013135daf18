"""Levenberg-Marquardt for one nonlinear curve over many inputs at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.network.derivatives import derivative
from gmdh_compile.network.expression import Expr, evaluate, param_at
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.training.classic.shapes import SHAPES
from gmdh_compile.training.least_squares import NormalEquations

MAX_STEPS = 60
# A fit ends when a full step promises to lower its error by less than this share.
TOLERANCE = 1e-9
MARKS = (0.02, 0.15, 0.32, 0.5, 0.68, 0.85, 0.98)
# Shapes are sized by the width of an input's bounds, and a constant input has none.
MIN_WIDTH = 1e-6
# Enough rows to tell a good start from a bad one.
START_ROWS = 512


@cache
def _slopes(function: str) -> tuple[Expr, ...]:
    formula = FUNCTIONS[function]
    return tuple(derivative(formula.expr, param_at(k)) for k in range(formula.n_params))


@dataclass(frozen=True)
class CurveFit:
    """One curve to be fitted to the same response, for each of the inputs [inputs, rows] given to a method."""

    function: str
    response: Floats
    weight: Floats

    def fit(self, inputs: Floats, bounds: Floats) -> Floats:
        """The parameters [parameters, inputs], for inputs that stay within `bounds` [inputs, 2]."""
        return self.descend(inputs, *self.start(inputs, bounds))

    def start(self, inputs: Floats, bounds: Floats) -> Floats:
        """The best shape on a coarse grid, and its lower and upper limits [3, shape parameters, inputs]."""
        rows = slice(None, None, max(1, inputs.shape[1] // START_ROWS))
        rough = CurveFit(self.function, self.response[rows], self.weight[rows])
        best = []
        for values, (low, high) in zip(inputs[:, rows], bounds.tolist(), strict=True):
            marks = np.quantile(values, MARKS).tolist() if len(values) else [low]
            grid = np.array(list(SHAPES[self.function](low, max(high, low + MIN_WIDTH), marks)))
            _, residuals = rough.scale(values, grid[:, 0].T)
            best.append(grid[rough.error(residuals).argmin()])
        return np.stack(best, axis=-1)

    def scale(self, inputs: Floats, shape: Floats) -> tuple[Floats, Floats]:
        """All parameters for these shapes, and the residuals. The first two are linear, so they are solved exactly."""
        params = np.concatenate([np.zeros((2, shape.shape[1])), shape])
        params[:2] = self._linearised(inputs, params, self.response, 2).solve()[:, 0]
        return params, self.response - evaluate(FUNCTIONS[self.function].expr, [inputs], params[:, :, None])

    def error(self, residuals: Floats) -> Floats:
        return np.asarray(np.dot(residuals * residuals, self.weight))

    def descend(self, inputs: Floats, shape: Floats, least: Floats, most: Floats) -> Floats:
        params, residuals = self.scale(inputs, shape)
        errors, damping = self.error(residuals), np.full(len(inputs), 1e-3)
        active = np.arange(len(inputs))
        for _ in range(MAX_STEPS):
            shape = params[2:, active]
            gram, right = self._linearised(inputs[active], params[:, active], residuals[active], len(params))
            # A parameter that presses against its limit leaves the system.
            free = np.ones((len(params), len(active)))
            free[2:] = np.where(right[2:, 0] > 0, shape < most[:, active], shape > least[:, active])
            system = NormalEquations(gram * free * free[:, None], right * free[:, None])
            ridge = damping[active] * np.einsum("iip->ip", system.gram)
            ridge[:2] = 0
            moved = np.clip(shape + system.solve(ridge=ridge)[2:, 0], least[:, active], most[:, active])
            trial, trial_residuals = self.scale(inputs[active], moved)
            trial_errors = self.error(trial_residuals)
            unfinished = system.gain(system.solve())[0] > TOLERANCE * errors[active]
            better = trial_errors < errors[active]
            won = active[better]
            params[:, won], residuals[won], errors[won] = (
                trial[:, better],
                trial_residuals[better],
                trial_errors[better],
            )
            damping[active] *= np.where(better, 0.1, 10)
            active = active[unfinished & (damping[active] < 1e6)]
            if not len(active):
                break
        return params

    def _linearised(self, inputs: Floats, params: Floats, residuals: Floats, count: int) -> NormalEquations:
        """The normal equations for a step in the first `count` parameters."""
        columns = np.empty((params.shape[1], count + 1, len(self.response)))
        for k, slope in enumerate(_slopes(self.function)[:count]):
            columns[:, k] = evaluate(slope, [inputs], params[:, :, None])
        columns[:, count] = residuals
        sums = np.moveaxis((columns[:, :count] * self.weight) @ columns.mT, 0, -1)
        return NormalEquations(sums[:, :count], sums[:, count:])
