"""Recover y = -0.036·x7² + 133·x4 - 5.9·x1 from eight columns and ever fewer rows, and then despite two outliers.

The data are synthetic, made here after Example 2 in the description of PNN by its authors.
"""

import numpy as np

from gmdh_compile import PNNRegressor

rng = np.random.default_rng(0)
X = rng.uniform([0, 0, 0, 0.5, 0, 0, 0, 0], [10, 10, 10, 1, 10, 10, 40, 10], (16, 8))
y = -0.036 * X[:, 6] ** 2 + 133 * X[:, 3] - 5.9 * X[:, 0] + rng.normal(0, 0.5, 16)


def polynomial(model):
    return model.equations(digits=3).splitlines()[-1]


print("Synthetic rows, with coefficients rounded to 3 digits:")
for rows in (16, 13, 10, 8, 7):
    print(f"{rows:2} rows: {polynomial(PNNRegressor().fit(X[:rows], y[:rows]))}")

y[[2, 15]] += [100, -90]
model = PNNRegressor(robust=True).fit(X, y)
print(f"\nWith gross errors in rows 2 and 15, counted from 0:\n{polynomial(model)}, outliers {model.outliers_}")
