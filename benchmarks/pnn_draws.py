"""Synthetic tables with a known polynomial. The two examples imitate those in the description of PNN."""

from typing import NamedTuple

import numpy as np


class Draw(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    terms: dict  # the true coefficients by exponents, without the constant
    outliers: list


def exponents(columns, *factors):
    """exponents(5, 1, 5, 5, 5) stands for x1·x5³ among five columns."""
    return tuple(factors.count(column + 1) for column in range(columns))


def evaluate(terms, x):
    return sum(coefficient * (x ** np.array(powers)).prod(axis=1) for powers, coefficient in terms.items())


def found(terms, draw):
    """Whether a fitted polynomial has every true term, and at most one other beside its constant."""
    others = [powers for powers in terms if any(powers) and powers not in draw.terms]
    return draw.terms.keys() <= terms.keys() and len(others) <= 1


def _observed(rng, x, terms, constant, noise, n_outliers):
    y = evaluate(terms, x) + constant + rng.normal(0, noise, len(x))
    outliers = rng.choice(len(x), n_outliers, replace=False)
    y[outliers] += rng.choice([-1, 1], n_outliers) * rng.uniform(100, 300, n_outliers)
    return Draw(x, y, terms, sorted(outliers.tolist()))


def example_1(seed, rows=12, outliers=0):
    """y = x1·x5³ + 10 + N(0, 2²), with five inputs on [1, 5]."""
    rng = np.random.default_rng([1, seed])
    return _observed(rng, rng.uniform(1, 5, (rows, 5)), {exponents(5, 1, 5, 5, 5): 1.0}, 10, 2, outliers)


def example_2(seed, rows=16, outliers=0):
    """y = -0.036·x7² + 133·x4 - 5.9·x1 + N(0, 0.5²), with eight inputs."""
    rng = np.random.default_rng([2, seed])
    x = rng.uniform([0, 0, 0, 0.5, 0, 0, 0, 0], [10, 10, 10, 1, 10, 10, 40, 10], (rows, 8))
    terms = {exponents(8, 7, 7): -0.036, exponents(8, 4): 133.0, exponents(8, 1): -5.9}
    return _observed(rng, x, terms, 0, 0.5, outliers)


def six_terms(seed, low, high, rows=10_000, columns=50):
    """Six random terms of powers 1 to 4, with inputs on [low, high] and noise of 5% of the target's spread."""
    rng, terms = np.random.default_rng([3, seed]), {}
    for power in (1, 2, 2, 3, 4, 4):
        while (powers := exponents(columns, *rng.integers(1, columns + 1, power))) in terms:
            pass
        terms[powers] = rng.choice([-1, 1]) * rng.uniform(1, 3) * max(-low, high) ** (1 - power)
    x = rng.uniform(low, high, (rows, columns))
    return _observed(rng, x, terms, 10, 0.05 * evaluate(terms, x).std(), 0)
