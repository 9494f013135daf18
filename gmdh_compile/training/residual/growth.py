"""Add the candidate neurons that explain most of what the head leaves unexplained."""

import numpy as np

from gmdh_compile.arrays import Floats, Singles
from gmdh_compile.training.residual import kernels
from gmdh_compile.training.residual.candidates import propose
from gmdh_compile.training.residual.curvature import curvature_of, invert
from gmdh_compile.training.residual.draft import Draft
from gmdh_compile.training.residual.examples import Examples
from gmdh_compile.training.residual.head import Fit

# Candidates are compared with one another on this many rows, and with the residual on all.
SEARCH_ROWS = 3000
# Their values on the other rows are made this many at a time, to stay in cache.
RUN_ROWS = 512


def grow(fit: Fit, examples: Examples, count: int, rng: np.random.Generator) -> tuple[Draft, int]:
    """The draft with up to `count` more neurons, and how many candidates they were chosen from."""
    draft, n_rows = fit.draft, len(examples)
    all_errors, all_bends = examples.slopes(fit.scores)
    misfit = np.sum(all_errors**2, axis=1, dtype=float) + 1e-30
    score = int(rng.choice(len(misfit), p=misfit / misfit.sum()))
    errors, bends = all_errors[score], all_bends[score, :SEARCH_ROWS]
    sample = np.ascontiguousarray(fit.values[:, :SEARCH_ROWS])
    wires, params = propose(draft, examples, sample, score, errors[:SEARCH_ROWS], bends, rng)
    if not len(wires):
        return draft, 0

    pull = np.zeros(len(wires))
    run = np.empty((len(wires), RUN_ROWS), np.float32)
    for start in range(0, n_rows, RUN_ROWS):
        rows = slice(start, start + RUN_ROWS)
        out = run if start + RUN_ROWS <= n_rows else np.empty((len(wires), n_rows - start), np.float32)
        kernels.forward(np.ascontiguousarray(fit.values[:, rows]), wires, params, out)
        pull += np.dot(out, errors[rows])

    candidates = np.empty((len(wires), len(bends)), np.float32)
    kernels.forward(sample, wires, params, candidates)
    times = n_rows / len(bends)
    root = np.sqrt(bends * np.float32(times))
    candidates *= root
    # Only the part of a candidate that the present nodes cannot express is worth anything.
    cross = np.dot(sample * root, candidates.T)
    covariance, penalty = invert(curvature_of(sample, root * root), draft.ridge)
    projection = np.dot(covariance, cross)
    pull -= projection.T @ (np.dot(fit.values, errors) - draft.ridge * draft.head[score])
    ridge = float(draft.ridge[-1]) if draft.size else float(np.median(draft.ridge[1:]))
    # A narrow candidate may have rows that the sample missed.
    least = ridge + float(penalty[0]) + 2 * (times - 1) * float(bends.mean())
    chosen = _pick_greedily(candidates, cross, projection, pull, least, count)
    return draft.adding(wires[chosen], params[:, chosen], ridge), len(wires)


def _pick_greedily(
    candidates: Singles, cross: Singles, projection: Floats, pull: Floats, least: float, count: int
) -> list[int]:
    """Orthogonal least squares: after each pick, the others keep only what it does not explain."""
    norms = (np.einsum("cr,cr->c", candidates, candidates) - np.sum(cross * projection, axis=0)).clip(0) + least
    chosen: list[int] = []
    basis = np.zeros((0, len(pull)))
    for _ in range(min(count, len(pull))):
        gains = pull**2 / norms.clip(least)
        gains[chosen] = -1
        best = int(np.argmax(gains))
        length = np.sqrt(max(norms[best], least))
        overlap = (np.dot(candidates, candidates[best]) - cross[:, best] @ projection - basis[:, best] @ basis) / length
        # No overlap can exceed a candidate's length, but rounding says otherwise among near copies.
        overlap = np.sign(overlap) * np.minimum(np.abs(overlap), np.sqrt(norms.clip(0)))
        pull, norms = pull - overlap * pull[best] / length, norms - overlap**2
        chosen.append(best)
        basis = np.vstack([basis, overlap])
    return chosen
