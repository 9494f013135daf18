"""Time every feature, through the command line and through Python, on five shapes of synthetic table.

    python -m benchmarks.features                      the small table
    python -m benchmarks.features --tables all         everything
    python -m benchmarks.features --tables wide large --features fit predict --interfaces cli

Each figure is one run in a fresh process, with that process's peak memory. A command is timed whole, imports and
reading the CSV file included; a Python call is timed alone, on a pandas frame, as the first call of its process.
The peer is default LightGBM, with pandas to read and write files and m2cgen to export C.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import ProcessFailedError, run_python

# Rows, number columns, levels of each category column, and classes (0 for a number).
SHAPES = {
    "small": (1_000, 10, (), 0),
    "large": (1_000_000, 20, (), 0),
    "wide": (5_000, 1_000, (), 0),
    "categories": (50_000, 5, (2, 3, 5, 8, 12, 20, 50, 200, 1_000, 5_000), 2),
    "classes": (20_000, 20, (), 30),
}
COMMANDS = {
    "fit": "fit table.csv --target y -o model.json",
    "fit-classic": "fit table.csv --target y --method classic -o other.json",
    "fit-pnn": "fit table.csv --target y --method pnn -o other.json",
    "predict": "predict model.json table.csv -o scores.csv",
    "export-c": "export model.json --to c -o code",
    "export": "export model.json -o code",
    "verify": "verify model.json table.csv",
    "report": "report model.json table.csv -o report.html",
    "show": "show model.json",
    "build": "build table.csv --target y -o built",
}
FEATURES = [*COMMANDS, "load"]
ONLY_THROUGH = {"build": "cli", "report": "cli", "load": "python"}
WITH_A_PEER = {"fit", "predict", "export-c", "load"}
NEED_NO_MODEL = {"fit", "fit-classic", "fit-pnn", "build"}


def write_table(shape):
    import numpy as np
    import pandas as pd

    rows, numbers, categories, classes = SHAPES[shape]
    rng = np.random.default_rng(7)
    x = rng.normal(size=(rows, numbers)).round(4)
    signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + np.abs(x[:, 3]) + x[:, 4] / 2 + rng.normal(0, 0.3, rows)
    frame = pd.DataFrame(x, columns=[f"x{k}" for k in range(numbers)])
    for levels in categories:
        codes = (levels * rng.random(rows) ** 2).astype(int)
        frame[f"c{levels}"] = np.char.add("level ", codes.astype(str))
        signal += rng.normal(0, 0.4, levels)[codes]
    y = pd.qcut(signal, classes, [f"class {k:02}" for k in range(classes)]) if classes else signal.round(4)
    pd.concat([frame, pd.Series(y, name="y")], axis=1).to_csv("table.csv", index=False)


def read_table():
    import pandas as pd

    frame = pd.read_csv("table.csv")
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number").columns, "category"))
    return frame.drop(columns="y"), frame["y"]


def our_call(feature):
    """Does what must come first, and returns the call to time."""
    import gmdh_compile as ours

    load = ours.load
    if feature == "load":
        return lambda: load("model.json")
    if feature.startswith("fit"):
        x, y = read_table()
        kind = "Classifier" if y.dtype == "category" else "Regressor"
        family = {"fit": "GMDH", "fit-classic": "ClassicGMDH", "fit-pnn": "PNN"}[feature]
        estimator = getattr(ours, family + kind)(n_jobs=-1)
        return lambda: estimator.fit(x, y)
    model = load("model.json").set_params(n_jobs=-1)
    x = read_table()[0] if feature in ("predict", "verify") else None
    return {
        "predict": lambda: model.predict(x),
        "export-c": lambda: model.export("c", "code"),
        "export": lambda: [model.export(target, "code") for target in ("c", "python", "sql", "onnx")],
        "verify": lambda: model.verify(x).passed or sys.exit("verification failed"),
        "show": model.equations,
    }[feature]


def peer_call(feature, with_files):
    import pickle

    import lightgbm
    import pandas as pd

    if feature == "load":
        return lambda: pickle.loads(Path("peer.pickle").read_bytes())
    if feature == "fit":
        x, y = read_table()
        peer = (lightgbm.LGBMClassifier if y.dtype == "category" else lightgbm.LGBMRegressor)(verbose=-1)
        return lambda: Path("peer.pickle").write_bytes(pickle.dumps(peer.fit(x, y)))
    peer = pickle.loads(Path("peer.pickle").read_bytes())
    if feature == "export-c":
        import m2cgen

        return lambda: Path("peer.c").write_text(m2cgen.export_to_c(peer))
    x, _ = read_table()
    if not with_files:
        return lambda: peer.predict(x)
    return lambda: pd.DataFrame(getattr(peer, "predict_proba", peer.predict)(x)).to_csv("peer.csv", index=False)


def work(task, subject, interface=None):
    """The body of a child process."""
    if task == "table":
        write_table(subject)
        return
    call = our_call(subject) if task == "ours" else peer_call(subject, interface == "cli")
    start = time.perf_counter()
    call()
    Path("seconds").write_text(str(time.perf_counter() - start))


def measure(folder, side, subject, interface):
    """Seconds and peak megabytes, or the last line that the process printed if it failed."""
    if (side, interface) == ("ours", "cli"):
        arguments = ["-m", "gmdh_compile", *COMMANDS[subject].split()]
    else:
        arguments = ["-m", "benchmarks.features", "--work", side, subject, interface]
    try:
        seconds, megabytes = run_python(arguments, folder)
    except ProcessFailedError as failure:
        return f"failed: {str(failure)[:100]}"
    return float((folder / "seconds").read_text()) if interface == "python" else seconds, megabytes


def cells(result):
    return [result, ""] if isinstance(result, str) else [f"{result[0]:.3g}", f"{result[1]:,.0f}"]


def benchmark(shape, features, interfaces, folder):
    measure(folder, "table", shape, "cli")
    for feature in (feature for feature in FEATURES if feature in features):
        if feature == "fit-pnn" and SHAPES[shape][3]:
            continue
        for interface in (each for each in interfaces if ONLY_THROUGH.get(feature, each) == each):
            sides = {"ours": "model.json"} | ({"peer": "peer.pickle"} if feature in WITH_A_PEER else {})
            for side, model in sides.items():
                if feature not in NEED_NO_MODEL and not (folder / model).exists():
                    measure(folder, side, "fit", "cli")
            ours, peer, *_ = *(measure(folder, side, feature, interface) for side in sides), ""
            ratio = "" if isinstance(ours, str) or isinstance(peer, str) else f"{float(f'{peer[0] / ours[0]:.2g}'):g}"
            print("|", " | ".join([shape, feature, interface, *cells(ours), *cells(peer), ratio]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", nargs="+", choices=[*SHAPES, "all"], default=["small"])
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    parser.add_argument("--interfaces", nargs="+", choices=["cli", "python"], default=["cli", "python"])
    parser.add_argument("--work", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        work(*arguments.work)
        return
    print("| table | feature | interface | seconds | peak MB | peer seconds | peer peak MB | times faster |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for shape in SHAPES if "all" in arguments.tables else arguments.tables:
        with tempfile.TemporaryDirectory() as folder:
            benchmark(shape, arguments.features, arguments.interfaces, Path(folder))


if __name__ == "__main__":
    main()
