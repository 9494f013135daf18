"""How often PNN recovers a known polynomial from synthetic tables, and how fast, beside classic GMDH and `Ria`.

    python -m benchmarks.pnn_recovery PEER_PYTHON [example1] [example2] [speed] [--draws 100]

PEER_PYTHON is an interpreter with `gmdh` 1.0.3, which needs numpy<2. "Found" means every true term and at most one
other, and in Example 1 a coefficient within 5% of 1. The networks of classic GMDH and `Ria` list no terms, so their
predictions are projected on all monomials up to power 4, and terms smaller than the noise are overlooked.
Test error is the median over the draws of the RMSE on 1,000 new rows, whose noise is included.
"""

import argparse
import json
import math
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from benchmarks.pnn_draws import evaluate, example_1, example_2, exponents, found, six_terms

# Smaller seeds were used to develop the search.
FIRST_SEED = 1_000_000
RANGES = ((1, 5), (-1, 1))


def pnn(x, y, n_jobs=1, **settings):
    from gmdh_compile import PNNRegressor

    return PNNRegressor(n_jobs=n_jobs, **settings).fit(x, y)


def classic(x, y):
    from gmdh_compile import ClassicGMDHRegressor

    return ClassicGMDHRegressor(n_jobs=1).fit(x, y)


def ria(x, y, n_jobs=1):
    import gmdh

    # It crashes if asked to keep more models than there are pairs of inputs.
    return gmdh.Ria().fit(x, y, k_best=min(16, math.comb(x.shape[1], 2)), test_size=0.2, n_jobs=n_jobs)


def projected(x, predictions, noise):
    """The terms up to power 4 that matter in any model's predictions."""
    powers = [exponents(x.shape[1], *factors) for factors in combinations_with_replacement(range(x.shape[1] + 1), 4)]
    design = np.transpose([evaluate({term: 1}, x) for term in powers])
    coefficients = np.linalg.lstsq(design, np.nan_to_num(predictions).clip(-1e100, 1e100), rcond=None)[0]
    return {powers[k]: coefficients[k] for k in np.flatnonzero(np.abs(coefficients) * design.std(axis=0) > noise)}


def trial(example, fit, rows, outliers, seed):
    """Whether the terms were found, whether exactly the outliers were listed, and the test error."""
    draw, test = example(seed, rows, outliers), example(seed + FIRST_SEED, 1000)
    model = fit(draw.x, draw.y)
    predictions = model.predict(test.x)
    terms = model.terms_ if hasattr(model, "terms_") else projected(test.x, predictions, noise=2)
    hit = found(terms, draw) and (example is not example_1 or all(abs(terms[term] - 1) <= 0.05 for term in draw.terms))
    with np.errstate(over="ignore"):
        error = np.nan_to_num(np.sqrt(np.mean((predictions - test.y) ** 2)), nan=np.inf)
    return hit, getattr(model, "outliers_", None) == draw.outliers, error


def rates(example, fit, rows, outliers, draws):
    from_seed = partial(trial, example, fit, rows, outliers)
    with ProcessPoolExecutor() as pool:
        hits, listed, errors = zip(
            *pool.map(from_seed, range(FIRST_SEED, FIRST_SEED + draws), chunksize=5), strict=True
        )
    robust = getattr(fit, "keywords", {}).get("robust")
    return f"{sum(hits)} | {np.median(errors):.3g} | {sum(listed) if robust else ''}"


def seconds(fit, draw):
    start = time.perf_counter()
    model = fit(draw.x, draw.y)
    return time.perf_counter() - start, model


def peer_rates(outliers, draws):
    return rates(example_1, ria, 12, outliers, draws)


def peer_seconds(seed, low, high, jobs):
    return seconds(partial(ria, n_jobs=jobs), six_terms(seed, low, high))[0]


def ask(python, function, *arguments):
    """Call one of this module's functions in the peer's interpreter."""
    code = f"import json, benchmarks.pnn_recovery as b; print(json.dumps(b.{function.__name__}(*{arguments})))"
    return json.loads(subprocess.run([python, "-c", code], check=True, stdout=subprocess.PIPE).stdout)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")


def report_example_1(python, draws):
    heading("Example 1", "outliers", f"found in {draws}", "test RMSE", "outliers listed exactly")
    for outliers in (0, 2, 3):
        fits = {"PNN, `max_power=4`": partial(pnn, max_power=4)}
        fits |= {} if outliers else {"PNN, power automatic": pnn}
        fits |= {"robust PNN, `max_power=4`": partial(pnn, max_power=4, robust=True), "classic GMDH": classic}
        for name, fit in fits.items():
            print(f"| {name} | {outliers} | {rates(example_1, fit, 12, outliers, draws)} |", flush=True)
        print(f"| `gmdh` Ria | {outliers} | {ask(python, peer_rates, outliers, draws)} |", flush=True)


def report_example_2(python, draws):
    heading("Example 2", "rows", "outliers", f"found in {draws}", "test RMSE", "outliers listed exactly")
    print(f"| robust PNN | 16 | 2 | {rates(example_2, partial(pnn, robust=True), 16, 2, draws)} |", flush=True)
    for rows in range(16, 6, -1):
        print(f"| PNN | {rows} | 0 | {rates(example_2, pnn, rows, 0, draws)} |", flush=True)
    limited = partial(pnn, max_power=2, max_terms=3)
    print(f"| PNN, `max_power=2, max_terms=3` | 7 | 0 | {rates(example_2, limited, 7, 0, draws)} |", flush=True)


def report_speed(python, draws):
    heading("Example 1", "slowest of 5 fits, seconds")
    for settings in ({"max_power": 4}, {}, {"max_power": 4, "robust": True}, {"robust": True}):
        fit = partial(pnn, n_jobs=-1, **settings)
        slowest = max(seconds(fit, example_1(FIRST_SEED + k, outliers=3 * ("robust" in settings)))[0] for k in range(5))
        print(f"| `{settings}` | {slowest:.2f} |", flush=True)
    heading("6 terms, 10,000×50", "threads", "found", "PNN seconds", "Ria seconds", "speed-up")
    for low, high in RANGES:
        for jobs in (1, 2):
            draw = six_terms(FIRST_SEED, low, high)
            ours, model = seconds(partial(pnn, max_power=4, n_jobs=jobs), draw)
            theirs = ask(python, peer_seconds, FIRST_SEED, low, high, jobs)
            figures = (
                f"{'yes' if found(model.terms_, draw) else 'no'} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}×"
            )
            print(f"| inputs on [{low}, {high}] | {jobs} | {figures} |", flush=True)


REPORTS = {"example1": report_example_1, "example2": report_example_2, "speed": report_speed}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer_python")
    parser.add_argument("reports", nargs="*", default=list(REPORTS), help=", ".join(REPORTS))
    parser.add_argument("--draws", type=int, default=100)
    args = parser.parse_args()
    # Imports are made once, before any timing or worker.
    pnn(*example_1(0)[:2], max_power=1)
    for name in args.reports:
        REPORTS[name](args.peer_python, args.draws)


if __name__ == "__main__":
    main()
