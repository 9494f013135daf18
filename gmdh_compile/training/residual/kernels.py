"""The inner loops, compiled by Numba: in NumPy, a step on 64 rows would be all call overhead.

`values` is [nodes, rows]: the constant 1, the inputs, then the neurons. Neuron k reads the nodes `wires[k]`, has
the coefficients `params[:, k]`, and is clamped to [-1, 1]. Callers allocate every array.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from gmdh_compile.arrays import Ints, Singles
from gmdh_compile.network.functions import quadratic2
from gmdh_compile.training.kernels import kernel

ZERO, ONE = np.float32(0), np.float32(1)
# Adam's running mean of the gradient forgets at this rate, and that of its square at `forget`.
FORGET_MEAN = np.float32(0.1)


# Without Numba's reference counting, taking a row of an array costs nothing.
compiled = kernel(fastmath=True, _nrt=False)
quadratic: Callable[..., np.float32] = njit(inline="always")(quadratic2)


@compiled
def forward(values: Singles, wires: Ints, params: Singles, out: Singles) -> None:
    """Each neuron on as many rows as `out` has. That may be the tail of `values`, for neurons that read neurons."""
    for k in range(len(wires)):
        a, b, own = values[wires[k, 0]], values[wires[k, 1]], out[k]
        p0, p1, p2, p3, p4, p5 = params[0, k], params[1, k], params[2, k], params[3, k], params[4, k], params[5, k]
        for r in range(len(own)):
            own[r] = min(max(quadratic(a[r], b[r], p0, p1, p2, p3, p4, p5), -ONE), ONE)


@compiled
def backward(
    values: Singles,
    wires: Ints,
    params: Singles,
    head: Singles,
    errors: Singles,
    flow: Singles,
    by_params: Singles,
    by_head: Singles,
) -> None:
    """The gradient of Σ errors·scores. `flow` is left with its slope in each neuron's unclamped value, by row."""
    nodes, rows = values.shape
    first = nodes - len(wires)
    for node in range(nodes):
        own, slope = values[node], flow[node]
        for r in range(rows):
            slope[r] = 0
        for score in range(len(head)):
            weight, error, total = head[score, node], errors[score], ZERO
            for r in range(rows):
                total += error[r] * own[r]
                slope[r] += weight * error[r]
            by_head[score, node] = total
    for k in range(len(wires) - 1, -1, -1):
        a, b, own, slope = values[wires[k, 0]], values[wires[k, 1]], values[first + k], flow[first + k]
        s0 = s1 = s2 = s3 = s4 = s5 = ZERO
        for r in range(rows):
            e = slope[r] * np.float32(abs(own[r]) < ONE)
            slope[r] = e
            s0, s1, s2 = s0 + e, s1 + e * a[r], s2 + e * b[r]
            s3, s4, s5 = s3 + e * a[r] * a[r], s4 + e * b[r] * b[r], s5 + e * a[r] * b[r]
        by_params[0, k], by_params[1, k], by_params[2, k] = s0, s1, s2
        by_params[3, k], by_params[4, k], by_params[5, k] = s3, s4, s5
        for side in range(2):
            if wires[k, side] >= first:
                into, other = flow[wires[k, side]], values[wires[k, 1 - side]]
                own = values[wires[k, side]]
                linear, square, mixed = params[1 + side, k], params[3 + side, k] + params[3 + side, k], params[5, k]
                for r in range(rows):
                    into[r] += slope[r] * (linear + square * own[r] + mixed * other[r])


@compiled
def errors_of(scores: Singles, wanted: Singles, weight: Singles, classify: bool, limit: np.float32) -> None:
    """Turn scores, in place, into the weighted differences between the responses and their predictions."""
    n_scores, rows = scores.shape
    if classify:
        # Two classes have one score, against a score of 0 for the other.
        other = ZERO if n_scores == 1 else np.float32(-1e30)
        for r in range(rows):
            top = other
            for score in range(n_scores):
                top = max(top, scores[score, r])
            total = np.exp(max(other - top, np.float32(-30))) if n_scores == 1 else ZERO
            for score in range(n_scores):
                scores[score, r] = np.exp(max(scores[score, r] - top, np.float32(-30)))
                total += scores[score, r]
            for score in range(n_scores):
                scores[score, r] /= total
    for score in range(n_scores):
        error, response = scores[score], wanted[score]
        for r in range(rows):
            error[r] = weight[r] * min(max(response[r] - error[r], -limit), limit)


@compiled
def adam(
    table: Singles,
    order: Ints,
    rates: Singles,
    wires: Ints,
    params: Singles,
    head: Singles,
    whiteners: Singles,
    head_rate: np.float32,
    ridge: Singles,
    decay: np.float32,
    forget: np.float32,
    classify: bool,
    limit: np.float32,
    batch: Singles,
    flow: Singles,
    errors: Singles,
    by_params: Singles,
    moves: Singles,
) -> None:
    """One step on a batch of rows for each rate. A row of `table` is its responses, its weight, then its inputs.

    A neuron's coefficients move in the basis `whiteners[:, :, k]`, in which its six terms are uncorrelated.
    `moves` is three rows (the move, and Adam's two means) over all coefficients and then all head weights.
    """
    (n_scores, nodes), n_neurons, rows = head.shape, len(wires), batch.shape[1]
    wanted, weight, values = batch[:n_scores], batch[n_scores], batch[n_scores + 1 :]
    move, mean, square = moves[0], moves[1], moves[2]
    by_head = move[6 * n_neurons :].reshape(head.shape)
    position, unseen = 0, ONE
    for step in range(len(rates)):
        for r in range(rows):
            row = table[order[position]]
            position = position + 1 if position + 1 < len(order) else 0
            for column in range(len(row)):
                batch[column, r] = row[column]
        forward(values, wires, params, values[nodes - n_neurons :])
        for score in range(n_scores):
            total = errors[score]
            for r in range(rows):
                total[r] = 0
            for node in range(nodes):
                own, factor = values[node], head[score, node]
                for r in range(rows):
                    total[r] += factor * own[r]
        errors_of(errors, wanted, weight, classify, limit)
        backward(values, wires, params, head, errors, flow, by_params, by_head)

        for score in range(n_scores):
            for node in range(nodes):
                by_head[score, node] -= ridge[node] * head[score, node]
        for direction in range(6):
            along = move[direction * n_neurons :]
            for k in range(n_neurons):
                along[k] = 0
            for term in range(direction + 1):
                basis, gradient = whiteners[term, direction], by_params[term]
                for k in range(n_neurons):
                    along[k] += basis[k] * gradient[k]
        unseen *= ONE - forget
        rate, correction = rates[step], ONE / (ONE - unseen)
        for k in range(len(move)):
            mean[k] += (move[k] - mean[k]) * FORGET_MEAN
            square[k] += (move[k] * move[k] - square[k]) * forget
            move[k] = rate * mean[k] / (np.sqrt(square[k] * correction) + np.float32(1e-9))
        for term in range(6):
            coefficient = params[term]
            for k in range(n_neurons):
                coefficient[k] *= ONE - rate * decay
            for direction in range(term, 6):
                basis, along = whiteners[term, direction], move[direction * n_neurons :]
                for k in range(n_neurons):
                    coefficient[k] += basis[k] * along[k]
        for score in range(n_scores):
            for node in range(nodes):
                head[score, node] += head_rate * by_head[score, node]
