"""Train on a LocalCluster of two worker processes: the bytes of each pass, and the model beside a local one.

    python -m benchmarks.cluster [--rows 2000000 8000000] [--columns 20]

The table is Friedman's first function in a Parquet file, which the workers read. Bytes are all the traffic on the
loopback interface, Dask's own messages included, so nothing else on the machine should use it.
"""

import argparse
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from distributed import LocalCluster

from benchmarks.out_of_core import write_table
from benchmarks.synthetic import friedman_rows
from gmdh_compile import load
from gmdh_compile.cli import run
from gmdh_compile.tables.cluster.blocks import ClusterBlocks


def loopback_bytes():
    return next(counts.bytes_sent for name, counts in psutil.net_io_counters(pernic=True).items() if name[:2] == "lo")


def fit(path, method, *options):
    """The model, the seconds, and the bytes of the whole fit and of each pass that sums."""
    passes, reduce, model = [], ClusterBlocks.reduce, path.with_suffix(".json")

    def counted(*arguments):
        before = loopback_bytes()
        total = reduce(*arguments)
        passes.append(loopback_bytes() - before)
        return total

    before, start = loopback_bytes(), time.perf_counter()
    with patch.object(ClusterBlocks, "reduce", counted), redirect_stdout(sys.stderr):
        assert run(["fit", str(path), "--target", "y", "--method", method, "-o", str(model), *options]) == 0
    return load(model), time.perf_counter() - start, loopback_bytes() - before, passes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 8_000_000])
    parser.add_argument("--columns", type=int, default=20)
    args = parser.parse_args()
    x, y = friedman_rows(100_000, args.columns, np.random.default_rng(1))
    print(
        "| rows | trainer | local s | cluster s | summing passes | median kB a pass | largest kB | MB in all "
        "| largest difference ÷ spread |\n" + "| --- " * 9 + "|"
    )
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, tempfile.TemporaryDirectory() as folder:
        for rows in args.rows:
            path = Path(folder, "table.parquet")
            write_table(rows, args.columns, False, str(path))
            for method in ("classic", "residual"):
                local, local_seconds, *_ = fit(path, method)
                remote, seconds, total, passes = fit(path, method, "--scheduler", cluster.scheduler_address)
                traffic = f"{np.median(passes) / 1e3:,.0f} | {max(passes) / 1e3:,.0f} | {total / 1e6:.1f}"
                difference = np.abs(local.predict(x) - remote.predict(x)).max() / y.std()
                times = f"{local_seconds:.1f} | {seconds:.1f}"
                print(f"| {rows:,} | {method} | {times} | {len(passes)} | {traffic} | {difference:.2g} |", flush=True)


if __name__ == "__main__":
    main()
