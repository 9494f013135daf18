"""Time `gmdh-compile predict` on a CSV file, beside reading it with pandas, scoring with LightGBM and writing it back.

    python -m benchmarks.predict_file [--rows 1000 1000000] [--repeats 3]

Each side is a fresh process on all cores, timed with its start-up, and writes the key column and the prediction.
The table is Friedman's first function of ten numbers, plus a key and two text columns. Both models have their
defaults and are fitted to 5,000 other rows.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.synthetic import friedman

TRAINING_ROWS = 5_000
OURS = [sys.executable, "-m", "gmdh_compile"]
PEER = """
import lightgbm, pandas as pd
frame = pd.read_csv("rows.csv", dtype={"region": "category", "plan": "category"})
booster = lightgbm.Booster(model_file="trees.txt")
frame["prediction"] = booster.predict(frame[booster.feature_name()])
frame[["id", "prediction"]].to_csv("peer.csv", index=False)
"""


def make_table(rows, seed):
    rng = np.random.default_rng(seed)
    x, region, plan = rng.random((10, rows)).round(6), rng.integers(20, size=rows), rng.integers(3, size=rows)
    frame = pd.DataFrame({"id": np.arange(rows)} | {f"x{k}": values for k, values in enumerate(x)})
    frame["region"] = pd.Categorical.from_codes(region, [f"region {k:02}" for k in range(20)])
    frame["plan"] = pd.Categorical.from_codes(plan, ["basic", "family", "premium"])
    return frame, friedman(x.T) + np.sin(region) + plan + rng.normal(size=rows)


def seconds(command, folder):
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame, y = make_table(TRAINING_ROWS, seed=0)
        frame.assign(y=y).to_csv(folder / "training.csv", index=False)
        seconds([*OURS, "fit", "training.csv", "--target", "y", "-o", "model.json"], folder)
        lightgbm.LGBMRegressor(verbose=-1).fit(frame.drop(columns="id"), y).booster_.save_model(folder / "trees.txt")

        commands = [*OURS, "predict", "model.json", "rows.csv", "-o", "ours.csv"], [sys.executable, "-c", PEER]
        print("| rows | ours, s | pandas and LightGBM, s | times faster | our RMSE | LightGBM's RMSE |")
        print("| --- | --- | --- | --- | --- | --- |")
        for rows in arguments.rows:
            frame, y = make_table(rows, seed=1)
            frame.to_csv(folder / "rows.csv", index=False)
            ours, peer = np.min([[seconds(c, folder) for c in commands] for _ in range(arguments.repeats)], axis=0)
            outputs = [pd.read_csv(folder / file) for file in ("ours.csv", "peer.csv")]
            assert all(output["id"].equals(frame["id"]) for output in outputs)
            errors = " | ".join(f"{np.sqrt(np.mean((output['prediction'] - y) ** 2)):.3f}" for output in outputs)
            print(f"| {rows:,} | {ours:.2f} | {peer:.2f} | {peer / ours:.1f} | {errors} |", flush=True)


if __name__ == "__main__":
    main()
