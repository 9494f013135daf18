"""Recover y = x1·x5³ + 10 from twelve noisy rows, and again after three of them are spoilt.

The data are synthetic, made here after Example 1 in the description of PNN by its authors.
"""

import numpy as np

from gmdh_compile import PNNRegressor

rng = np.random.default_rng(0)
X = rng.uniform(1, 5, (12, 5))
y = X[:, 0] * X[:, 4] ** 3 + 10 + rng.normal(0, 2, 12)

print("Twelve synthetic rows:\n")
print(PNNRegressor(max_power=4).fit(X, y).equations(digits=3))

y[[2, 5, 9]] += [250, -120, 180]
print("\nWith gross errors in rows 2, 5 and 9, counted from 0:\n")
for robust in (False, True):
    model = PNNRegressor(max_power=4, robust=robust).fit(X, y)
    print(f"robust={robust}: {model.equations(digits=3).splitlines()[-1]}, outliers {model.outliers_}")
