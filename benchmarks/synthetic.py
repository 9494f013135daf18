"""Synthetic rows that several benchmarks share."""

import numpy as np


def friedman(x):
    """Friedman's first function of rows [rows, columns] from 0 to 1. Columns past the fifth are irrelevant."""
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def friedman_rows(rows, columns, rng):
    """Inputs, and the target with noise 1."""
    x = rng.random((rows, columns))
    return x, friedman(x) + rng.normal(size=rows)
