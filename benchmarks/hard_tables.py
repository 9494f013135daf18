"""The default estimators beside a regularised linear model and LightGBM, on awkward tables and unseen ones.

    python -m benchmarks.hard_tables [NAME ...] [--draws 5]

The synthetic tables are scored on 4,000 fresh rows, and scikit-learn's bundled ones on a fifth of their rows.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.special import expit
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import accuracy
from gmdh_compile import GMDHClassifier, GMDHRegressor

FRESH_ROWS = 4000


def numbers(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows + FRESH_ROWS, columns))).add_prefix("x")


def twenty_rows(rng):
    X = numbers(rng, 20, 4)
    return X, X.x0 - 0.5 * X.x1 + 0.5 * rng.normal(size=len(X)), 20


def wide_dense(rng):
    X = numbers(rng, 2000, 1000)
    return X, X @ rng.normal(size=1000) / 30 + rng.normal(size=len(X)), 2000


def wide_sparse(rng):
    X = numbers(rng, 2000, 1000)
    return X, 2 * X.x0 + X.x1 * X.x2 + X.x1 + X.x2 + np.abs(X.x3) + X.x3 + 0.5 * rng.normal(size=len(X)), 2000


def many_levels(rng):
    X = numbers(rng, 20_000, 5)
    shop = rng.integers(5000, size=len(X))
    y = 2 * X.x0 - X.x1 + rng.normal(size=5000)[shop] + rng.normal(size=len(X))
    return X.assign(shop=pd.Categorical([f"shop {k}" for k in shop])), y, 20_000


def rare_class(rng):
    X = numbers(rng, 5000, 10)
    return X, pd.Series(rng.random(len(X)) < expit(1.5 * X.x0 - X.x1 - 6.1)), 5000


def skewed_linear(rng):
    X = np.exp(numbers(rng, 1000, 5))
    return X, X.x0 + 2 * X.x1 - X.x2 + rng.normal(size=len(X)), 1000


def friedman(make, **options):
    def table(rng):
        X, y = make(500 + FRESH_ROWS, random_state=rng.integers(1000), **options)
        return pd.DataFrame(X).add_prefix("x"), pd.Series(y), 500

    return table


def bundled(load):
    def table(rng):
        X, y = load(return_X_y=True, as_frame=True)
        order = rng.permutation(len(y))
        return X.iloc[order], y.iloc[order], int(0.8 * len(y))

    return table


TABLES = {
    "20 rows": twenty_rows,
    "1,000 columns, all weak": wide_dense,
    "1,000 columns, 4 strong": wide_sparse,
    "5,000 levels": many_levels,
    "1% class": rare_class,
    "linear in skewed columns": skewed_linear,
    "Friedman 1": friedman(datasets.make_friedman1, noise=1),
    "Friedman 2": friedman(datasets.make_friedman2, noise=125),
    "Friedman 3": friedman(datasets.make_friedman3, noise=0.1),
    "diabetes": bundled(datasets.load_diabetes),
    "breast cancer": bundled(datasets.load_breast_cancer),
    "wine cultivars": bundled(datasets.load_wine),
    "iris": bundled(datasets.load_iris),
}


def linear(classify):
    scaled = (StandardScaler(), make_column_selector(dtype_include="number"))
    encoder = make_column_transformer(scaled, remainder=OneHotEncoder(handle_unknown="ignore"))
    if classify:
        return make_pipeline(encoder, LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000))
    return make_pipeline(encoder, RidgeCV(np.logspace(-2, 4, 13), cv=5))


def error(model, X, y, rows):
    return accuracy.error(model.fit(X[:rows], y[:rows]), X[rows:], y[rows:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=TABLES)
    parser.add_argument("--draws", type=int, default=5)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| table | error ÷ linear's | error ÷ LightGBM's | neurons | seconds |\n| --- | --- | --- | --- | --- |")
    for name in args.names:
        results = []
        for seed in range(args.draws):
            X, y, rows = TABLES[name](np.random.default_rng(seed))
            classify = y.dtype.kind != "f"
            ours, start = (GMDHClassifier if classify else GMDHRegressor)(), time.perf_counter()
            own, seconds = error(ours, X, y, rows), time.perf_counter() - start
            peers = linear(classify), (LGBMClassifier if classify else LGBMRegressor)(verbose=-1)
            results.append([own, *(error(peer, X, y, rows) for peer in peers), ours.n_neurons_, seconds])
        own, straight, trees, neurons, seconds = np.mean(results, axis=0)
        print(f"| {name} | {own / straight:.3f} | {own / trees:.3f} | {neurons:.0f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
