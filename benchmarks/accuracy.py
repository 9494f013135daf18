"""Test error as a ratio to default LightGBM's, and the time to fit and predict, on a folder of tables.

    python -m benchmarks.accuracy FOLDER [--splits 3]

A table is NAME.csv or NAME.csv.gz with its target last; a text target means classes. The error is RMSE, or the root of
the Brier score, averaged over seeded 80/20 splits. The mean ratio is geometric, and counts a ratio under 0.5 as 0.5,
so that a nearly noiseless table cannot decide it. Tuned LightGBM is the best of three tree sizes, each stopped early
on a fifth of the training rows, then fitted again on all of them.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from sklearn.model_selection import train_test_split

from gmdh_compile import ClassicGMDHClassifier, ClassicGMDHRegressor, GMDHClassifier, GMDHRegressor


def has_classes(y):
    return y.dtype.kind not in "fi"


def fit(regressor, classifier, X, y, **options):
    return (classifier if has_classes(y) else regressor)(**options).fit(X, y)


trees = partial(fit, LGBMRegressor, LGBMClassifier, verbose=-1)
ours = partial(fit, GMDHRegressor, GMDHClassifier)


def split(X, y, seed):
    return train_test_split(X, y, test_size=0.2, random_state=seed, stratify=y if has_classes(y) else None)


def tuned_trees(X, y):
    X1, X2, y1, y2 = split(X, y, 0)
    common, trials = {"learning_rate": 0.05, "min_child_samples": 5, "colsample_bytree": 0.8, "verbose": -1}, []
    for leaves in (6, 20, 64):
        trial = (LGBMClassifier if has_classes(y) else LGBMRegressor)(n_estimators=2000, num_leaves=leaves, **common)
        trial.fit(X1, y1, eval_set=[(X2, y2)], callbacks=[early_stopping(50, verbose=False)])
        trials.append((min(trial.best_score_["valid_0"].values()), trial.best_iteration_, leaves))
    _, count, leaves = min(trials)
    return trees(X, y, n_estimators=count, num_leaves=leaves, **common)


MODELS = {
    "default": ours,
    "32 neurons": partial(ours, max_neurons=32),
    "classic": partial(fit, ClassicGMDHRegressor, ClassicGMDHClassifier),
    "tuned LightGBM": tuned_trees,
}


def error(model, X, y):
    """RMSE, or the root of the Brier score."""
    if not hasattr(model, "predict_proba"):
        return np.sqrt(np.mean((model.predict(X) - y.to_numpy()) ** 2))
    return np.sqrt(np.sum((model.predict_proba(X) - (y.to_numpy()[:, None] == model.classes_)) ** 2) / len(y))


def read(path):
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    # LightGBM needs its categories declared, and refuses some characters in names.
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, "category"))
    return X.set_axis([f"x{k}" for k in range(X.shape[1])], axis=1), y


def evaluate(make, X, y, splits):
    """The mean error, seconds and neurons."""
    results = []
    for seed in range(splits):
        (X1, X2, y1, y2), start = split(X, y, seed), time.perf_counter()
        model = make(X1, y1)
        results.append([error(model, X2, y2), time.perf_counter() - start, getattr(model, "n_neurons_", 0)])
    return np.mean(results, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    def row(*cells):
        print("|", " | ".join(cells), "|", flush=True)

    row("table", "rows", "default's neurons", *MODELS)
    row("---", *["---:"] * (len(MODELS) + 2))
    ratios, seconds = [], []
    for path in sorted(args.folder.glob("*.csv*")):
        X, y = read(path)
        errors, times, neurons = np.array([evaluate(make, X, y, args.splits) for make in MODELS.values()]).T
        ratios.append(errors / evaluate(trees, X, y, args.splits)[0])
        seconds.append(times)
        row(path.name.split(".")[0], f"{len(y):,}", f"{neurons[0]:.0f}", *(f"{ratio:.3f}" for ratio in ratios[-1]))
    row("**mean**", "", "", *(f"**{geometric_mean(own):.3f}**" for own in np.maximum(ratios, 0.5).T))
    row("**median**", "", "", *(f"{middle:.3f}" for middle in np.median(ratios, axis=0)))
    row("**worst**", "", "", *(f"{worst:.3f}" for worst in np.max(ratios, axis=0)))
    row("**seconds, all tables**", "", "", *(f"{total:.1f}" for total in np.sum(seconds, axis=0)))


if __name__ == "__main__":
    main()
