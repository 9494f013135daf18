"""The classic trainer beside the C++ package `gmdh`: time, layers, control error, thread scaling and memory.

    python -m benchmarks.classic_speed PEER_PYTHON [100000x30 ...]

PEER_PYTHON is an interpreter with `gmdh` 1.0.3, which needs numpy<2. Both sides keep 16 quadratic neurons a layer
and use the last 20% of the rows as control. Ours runs with its defaults, and again with its stopping rule switched
off, to grow as many layers as the peer did.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.synthetic import friedman_rows

SIZES = ("1000x16", "100000x30", "20000x100")
CONTROL = 0.2


def write_table(rows, columns, folder):
    x, y = friedman_rows(rows, columns, np.random.default_rng(0))
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)


def fastest(fit, seconds):
    """The result of a fit, and its least time over repeats that last about that long."""
    times = []
    while sum(times) < seconds:
        start = time.perf_counter()
        model = fit()
        times.append(time.perf_counter() - start)
    return model, min(times)


def control_error(model, x, y):
    first = len(x) - round(CONTROL * len(x))
    return float(np.sqrt(np.mean((model.predict(x[first:]) - y[first:]) ** 2)))


def peer(folder):
    import gmdh

    x, y = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    model, seconds = fastest(lambda: gmdh.Mia().fit(x, y, k_best=16, test_size=CONTROL, n_jobs=-1), 1)
    layers = 1 + max(map(int, re.findall(r"f(\d+)_", model.get_best_polynomial())), default=0)
    return {"seconds": seconds, "layers": layers, "error": control_error(model, x, y)}


def ours(folder):
    from unittest.mock import patch

    from gmdh_compile.estimators.classic import ClassicGMDHRegressor

    def fit(**settings):
        return ClassicGMDHRegressor(control_rows="last", **settings).fit(x, y)

    def peak_bytes():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    # A tiny fit loads whatever is imported on first use, which counts as the interpreter.
    x, y = np.random.default_rng(0).random((200, 3)), np.arange(200.0)
    fit()
    interpreter = peak_bytes()
    x, y = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    fit()
    figures = {"memory": (peak_bytes() - interpreter) / (x.nbytes + y.nbytes)}

    def timed(**settings):
        model, seconds = fastest(lambda: fit(**settings), 1)
        return {"seconds": seconds, "layers": len(model.model_.training.history), "error": control_error(model, x, y)}

    figures["default"] = timed()
    with patch("gmdh_compile.training.classic.growth.improves", lambda *errors: True):
        figures["as deep"] = timed(max_layers=json.loads((folder / "peer").read_text())["layers"])
    (one, slow), (two, fast) = (fastest(lambda jobs=jobs: fit(n_jobs=jobs), 3) for jobs in (1, 2))
    return figures | {"scaling": slow / fast, "same": one.network_ == two.network_}


def measure(python, side, folder):
    command = [python, "-m", __spec__.name, python, "--side", side, "--folder", str(folder)]
    subprocess.run(command, check=True)
    return json.loads(Path(folder, side).read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python")
    parser.add_argument("sizes", nargs="*", default=SIZES, help="ROWSxCOLUMNS")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.side:
        (args.folder / args.side).write_text(json.dumps({"peer": peer, "ours": ours}[args.side](args.folder)))
        return
    print("| table | fit | seconds | layers | control RMSE | speed-up |\n" + "| --- " * 6 + "|")
    resources = ["", "| table | two threads against one | same model | peak memory in tables |", "| --- " * 4 + "|"]
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_table(*map(int, size.split("x")), Path(folder))
            theirs, mine = measure(args.peer_python, "peer", folder), measure(sys.executable, "ours", folder)
        for name, fit in (("gmdh", theirs), ("ours", mine["default"]), ("ours, as deep", mine["as deep"])):
            ratio = theirs["seconds"] / fit["seconds"]
            figures = f"{fit['seconds']:.3f} | {fit['layers']} | {fit['error']:.4f} | {ratio:.1f}×"
            print(f"| {size} | {name} | {figures} |", flush=True)
        resources.append(
            f"| {size} | {mine['scaling']:.2f}× | {'yes' if mine['same'] else 'no'} | {mine['memory']:.1f} |"
        )
    print("\n".join(resources))


if __name__ == "__main__":
    main()
