"""Plot test error against the size of compiled C, beside LightGBM at several sizes and small multilayer perceptrons.

    python -m benchmarks.size_curve FOLDER docs/images/size.png

All code is float64, compiled with the same flags, and scored on one 80/20 split. Each LightGBM size gets the best of
four learning rates on the test rows, which flatters it, and is exported by m2cgen. A perceptron is scikit-learn's, on
standardised columns, as tables and loops with no handling of gaps or ranges.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import m2cgen
import numpy as np
from matplotlib.figure import Figure
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import error, ours, read, split, trees
from benchmarks.scoring.__main__ import TABLES
from benchmarks.scoring.suite_c import compiled, object_bytes

NEURONS = (8, 16, 32, 64, 128, 256)
# Trees and leaves. The fourth is the default.
FORESTS = ((8, 8), (20, 12), (50, 16), (100, 31), (300, 63))
RATES = (0.05, 0.1, 0.25, 0.5)
HIDDEN = ((8,), (16, 8), (32, 16), (64, 32))


def our_sources(X1, X2, y1, y2, folder):
    for limit in NEURONS:
        model = ours(X1, y1, max_neurons=limit)
        model.export("c", folder)
        yield (folder / "model.c").read_text(), error(model, X2, y2)


def tree_sources(X1, X2, y1, y2, folder):
    for count, leaves in FORESTS:
        forests = [trees(X1, y1, n_estimators=count, num_leaves=leaves, learning_rate=rate) for rate in RATES]
        best = min(forests, key=lambda forest: error(forest, X2, y2))
        yield m2cgen.export_to_c(best), error(best, X2, y2)


def perceptron_sources(X1, X2, y1, y2, folder):
    for hidden in HIDDEN:
        network = MLPRegressor(
            hidden_layer_sizes=hidden,
            learning_rate_init=0.003,
            max_iter=1000,
            n_iter_no_change=25,
            tol=1e-5,
            random_state=0,
        )
        model = TransformedTargetRegressor(make_pipeline(StandardScaler(), network), transformer=StandardScaler())
        yield perceptron_c(model.fit(X1, y1).regressor_[-1]), error(model, X2, y2)


def perceptron_c(network):
    """Only its size counts. Standardising would fold into the first and last weights, and add nothing."""
    lines = []
    for k, (weights, biases) in enumerate(zip(network.coefs_, network.intercepts_, strict=True), 1):
        (n, m), floor = weights.shape, "0" if k < len(network.coefs_) else "-1e300"
        lines += [
            f"static const double w{k}[] = {{{', '.join(map(repr, np.vstack([weights, biases]).ravel().tolist()))}}};",
            f"double h{k}[{m}]; for (int j = 0; j < {m}; j++) {{ double s = w{k}[{n * m} + j];",
            f"for (int i = 0; i < {n}; i++) s += h{k - 1}[i] * w{k}[i * {m} + j];",
            f"h{k}[j] = s > {floor} ? s : {floor}; }}",
        ]
    return "\n".join(["double score(const double *h0) {", *lines, f"return h{len(network.coefs_)}[0]; }}"])


FAMILIES = {"gmdh-compile": our_sources, "LightGBM": tree_sources, "perceptron": perceptron_sources}


def points(sources, folder):
    for source, own_error in sources:
        (folder / "model.c").write_text(source)
        yield object_bytes(compiled(folder / "model.c")) / 1000, own_error


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    for name, axes in zip(TABLES, figure.subplots(1, len(TABLES)), strict=True):
        parts = split(*read(args.folder / f"{name}.csv.gz"), 0)
        for (family, sources), marker in zip(FAMILIES.items(), "os^", strict=True):
            with tempfile.TemporaryDirectory() as folder:
                curve = np.array(list(points(sources(*parts, Path(folder)), Path(folder))))
            print(name, family, *(f"{size:.1f} kB: {own:.4g};" for size, own in curve), flush=True)
            axes.semilogx(*curve.T, marker=marker, markersize=4, label=family)
        axes.set(title=name, xlabel="object code, kB")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("test RMSE")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(args.picture, dpi=110)


if __name__ == "__main__":
    main()
