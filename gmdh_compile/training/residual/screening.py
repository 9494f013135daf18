"""Narrow a wide table for the search: the inputs that stand out, and one linear blend of all inputs for each score."""

from dataclasses import dataclass, replace

import numpy as np

from gmdh_compile.arrays import Floats, Ints, Singles
from gmdh_compile.training.residual.draft import Draft, zeros
from gmdh_compile.training.residual.examples import Examples

WIDE = 100
# The most inputs to keep: in all, and for their linear effects.
KEPT, KEPT_LINEAR = 128, 96
# Products are tested against this many of the scores, in strips of this many inputs.
PRODUCT_SCORES, STRIP = 3, 512
# Per row or input, whichever are more. Under a weaker ridge, rounding would pass for a perfect prediction.
RIDGES = np.logspace(-3, 2, 21)


@dataclass(frozen=True)
class Narrowing:
    kept: Ints  # the constant first
    blends: Singles  # [blends, inputs]
    # The kept inputs, then each blend as it is when the row itself is left out of its fit.
    examples: Examples

    def widened(self, draft: Draft) -> Draft:
        """The same network over all inputs."""
        n_kept, n_inputs = len(self.kept), self.blends.shape[1]
        linear = np.dot(draft.head[:, n_kept : draft.n_inputs], self.blends)
        linear[:, self.kept] += draft.head[:, :n_kept]
        places = np.r_[self.kept, np.zeros(len(self.blends), np.int64), n_inputs + np.arange(draft.size)]
        head = np.hstack([linear, draft.head[:, draft.n_inputs :]])
        return Draft(places[draft.wires], draft.params, head, np.zeros(head.shape[1]))


def narrow(examples: Examples) -> Narrowing:
    n_inputs = len(examples.inputs)
    if n_inputs <= WIDE:
        return Narrowing(np.arange(n_inputs), zeros(0, n_inputs), examples)
    root = np.sqrt(examples.weight)
    inputs, wanted = examples.inputs * root, examples.tamed * root
    # Uneven weights make chance effects this many times larger.
    chance = float(np.mean(examples.weight**2) / np.mean(examples.weight) ** 2)
    linear, basis, errors = _select_forwards(inputs, wanted, chance)
    # Inputs that only echo the chosen ones still give neurons something to work with.
    echoes = _standing_out(_chi_squares(inputs, _centred(wanted, root)) / chance, n_inputs, len(wanted))
    kept = np.sort(list(dict.fromkeys([*linear, *_in_products(examples.inputs, errors * root), *echoes]))[:KEPT])
    parts = np.dot(inputs, basis.T)
    blends, left_out = _blends(inputs - np.dot(parts, basis), errors, basis)
    # The blends are of the inputs less their parts along the basis, which the chosen inputs span.
    blends[:, linear] -= np.linalg.solve(parts[linear].T, np.dot(blends, parts).T).T
    narrowed = np.vstack([examples.inputs[kept], left_out / root])
    return Narrowing(kept, blends, replace(examples, inputs=narrowed, n_blends=len(blends)))


def _centred(wanted: Singles, root: Singles) -> Singles:
    return np.asarray(wanted - np.outer(np.dot(wanted, root) / np.dot(root, root), root))


def _chi_squares(inputs: Singles, errors: Singles, lengths: Floats | None = None) -> Floats:
    """How much of the errors each input explains, in units of their variance. `lengths` are the inputs' squared."""
    lengths = np.einsum("ir,ir->i", inputs, inputs, dtype=float) if lengths is None else lengths
    variances = np.mean(errors**2, axis=1, dtype=float) + 1e-12
    return np.asarray(np.sum(np.dot(inputs, errors.T) ** 2 / variances, axis=1) / lengths)


def _standing_out(chi_squares: Floats, trials: int, freedom: int = 1) -> list[int]:
    """Largest first, the statistics that exceed what chance would give in so many trials."""
    surprise = np.log(trials) + 1
    bar = freedom - 1 + 2 * np.sqrt((freedom - 1) * surprise) + 2 * surprise
    return [*np.argsort(-chi_squares, kind="stable")[: np.count_nonzero(chi_squares > bar)].tolist()]


def _select_forwards(inputs: Singles, wanted: Singles, chance: float) -> tuple[list[int], Singles, Singles]:
    """One input after another while any stands out: those, an orthonormal basis of them, and the errors."""
    lengths = np.einsum("ir,ir->i", inputs, inputs, dtype=float)
    unexplained, errors = lengths.copy(), wanted.copy()
    basis = zeros(KEPT_LINEAR, inputs.shape[1])
    chosen: list[int] = []
    best = [0]
    while best and len(chosen) < KEPT_LINEAR:
        direction = inputs[best[0]] - np.dot(np.dot(basis, inputs[best[0]]), basis)
        direction = basis[len(chosen)] = direction / np.linalg.norm(direction)
        chosen.append(best[0])
        errors -= np.outer(np.dot(errors, direction), direction)
        unexplained -= np.dot(inputs, direction) ** 2
        fresh = np.where(unexplained > 1e-4 * lengths, unexplained, np.inf)
        best = _standing_out(_chi_squares(inputs, errors, fresh) / chance, len(inputs), len(errors))
    return chosen, basis[: len(chosen)], errors


def _in_products(inputs: Singles, errors: Singles) -> list[int]:
    """The inputs whose square, or whose product with another, stands out."""
    squares, strongest = inputs**2, np.zeros(len(inputs))
    leading = errors[np.argsort(-np.sum(errors**2, axis=1), kind="stable")[:PRODUCT_SCORES]]
    for error in leading:
        for start in range(0, len(inputs), STRIP):
            strip = inputs[start : start + STRIP] * error
            chi_squares = np.dot(strip, inputs.T) ** 2 / (np.dot(strip**2, squares.T) + np.float32(1e-20))
            strongest = np.maximum(strongest, chi_squares.max(axis=0))
    return _standing_out(strongest, len(inputs) ** 2 * len(leading) // 2)


def _blends(inputs: Singles, errors: Singles, basis: Singles) -> tuple[Singles, Singles]:
    """Ridge regressions of the errors that clearly gain by leave-one-out: their weights, and their left-out values.

    The inputs and errors have had `basis` taken out. Leaving a row out must undo that too, or the others betray it.
    """
    n_inputs, n_rows = inputs.shape
    if n_inputs < n_rows:
        sizes, axes = np.linalg.eigh(np.dot(inputs, inputs.T).astype(float))
        axes = np.dot((axes / np.sqrt(sizes.clip(1e-6 * sizes[-1] + 1e-30))).T.astype(np.float32), inputs)
    else:
        sizes, axes = np.linalg.eigh(np.dot(inputs.T, inputs).astype(float))
        axes = axes.T.astype(np.float32)
    along, squares, sizes = np.dot(errors, axes.T), axes**2, sizes.clip(0)
    free = 1 - np.sum(basis**2, axis=0)

    def left_out_errors(ridge: float) -> Singles:
        shares = (sizes / (sizes + ridge)).astype(np.float32)
        return np.asarray((errors - np.dot(along * shares, axes)) / (free - np.dot(shares, squares)).clip(1e-4))

    ridge = min(RIDGES * max(n_rows, n_inputs), key=lambda ridge: float(np.sum(left_out_errors(ridge) ** 2)))
    before, after = left_out_errors(np.inf), left_out_errors(ridge)
    gains = np.square(before, dtype=float) - after**2
    useful = gains.mean(axis=1) > gains.std(axis=1) / np.sqrt(n_rows)
    values = (before - after)[useful]
    # At the minimum, the ridge's pull on the weights balances that of the errors.
    weights = np.dot(errors - np.dot(along * (sizes / (sizes + ridge)), axes), inputs.T)[useful] / ridge
    # Twice the spread of other inputs, so that the ridge that suits them shrinks a blend less.
    scales = 1 / values.std(axis=1, keepdims=True)
    return (weights * scales).astype(np.float32), values * scales
