"""Train on Parquet files of any size: time, peak memory and error, beside LightGBM with the table in memory.

    python -m benchmarks.out_of_core [20000000x20 ...] [--sides residual classic lightgbm] [--sorted] [--csv]

The table is Friedman's first function with noise 1, so no model's RMSE can be under 1. Our time is the whole `fit`
command: start-up, reading, training and measuring on held-out rows. LightGBM's is its `fit` call alone. Errors are
on 200,000 fresh rows. The largest default table needs 4 GB in TMPDIR, and 8 GB of memory for LightGBM.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from benchmarks.processes import run_python

SIZES = ("1000000x20", "1000000x40", "1000000x80", "10000000x20", "20000000x20")
SIDES = ("residual", "classic", "lightgbm")
GROUP_ROWS, FRESH_ROWS = 500_000, 200_000


def write_table(rows, columns, in_order, path):
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    from benchmarks.synthetic import friedman_rows

    rng, step = np.random.default_rng(0), rows if in_order else GROUP_ROWS
    schema = pa.schema([(name, pa.float64()) for name in [*(f"x{k + 1}" for k in range(columns)), "y"]])
    with (csv.CSVWriter if path.endswith(".csv") else parquet.ParquetWriter)(path, schema) as writer:
        for start in range(0, rows, step):
            x, y = friedman_rows(min(step, rows - start), columns, rng)
            order = np.argsort(y) if in_order else slice(None)
            writer.write_table(pa.table([*x[order].T, y[order]], schema=schema))


def assess(side, columns, path):
    """Leaves the model's error in a file, and for LightGBM, which is fitted here, its seconds."""
    import numpy as np
    import pandas as pd

    from benchmarks.synthetic import friedman_rows
    from gmdh_compile import load

    figures = {}
    if side == "lightgbm":
        from lightgbm import LGBMRegressor

        x = (pd.read_csv if path.endswith(".csv") else pd.read_parquet)(path)
        y, x = x.pop("y").to_numpy(), x.to_numpy()
        start = time.perf_counter()
        model = LGBMRegressor(verbose=-1).fit(x, y)
        figures["seconds"] = time.perf_counter() - start
    else:
        model = load("model.json")
    x, y = friedman_rows(FRESH_ROWS, columns, np.random.default_rng(1))
    Path("figures").write_text(json.dumps(figures | {"error": np.sqrt(np.mean((model.predict(x) - y) ** 2))}))


def in_child(folder, function, *arguments):
    return run_python(["-c", f"from {__spec__.name} import *; {function.__name__}(*{arguments!r})"], folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=SIZES, help="ROWSxCOLUMNS")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    parser.add_argument("--sorted", action="store_true", help="sort the rows by the target")
    parser.add_argument("--csv", action="store_true", help="write CSV instead of Parquet")
    args = parser.parse_args()
    path = "table.csv" if args.csv else "table.parquet"
    print("| table | trainer | seconds | peak MB | RMSE |\n| --- | --- | ---: | ---: | ---: |")
    for size in args.sizes:
        rows, columns = map(int, size.split("x"))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            in_child(folder, write_table, rows, columns, args.sorted, path)
            for side in args.sides:
                command = f"-m gmdh_compile fit {path} --target y --method {side} -o model.json".split()
                ours = None if side == "lightgbm" else run_python(command, folder)
                assessing = in_child(folder, assess, side, columns, path)
                figures = (ours or assessing)._asdict() | json.loads((folder / "figures").read_text())
                cells = "{seconds:.1f} | {megabytes:,.0f} | {error:.4f}".format(**figures)
                print(f"| {rows:,} × {columns} | {side} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
