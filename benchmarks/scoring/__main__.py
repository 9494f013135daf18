"""Time each target beside LightGBM, on one thread, and print the ratios.

    python -m benchmarks.scoring FOLDER [SUITE ...]

FOLDER holds concrete.csv.gz and the other tables. A suite is a module here with `measure(case)`, which yields figures.
"""

import argparse
import pkgutil
import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from threadpoolctl import threadpool_limits

from benchmarks.scoring.harness import Case, Figure, prepare

TABLES = ("concrete", "kin8nm", "power", "protein")
SUITES = [
    module.name.removeprefix("suite_")
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name.startswith("suite_")
]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_suite(suite: str, cases: list[Case]) -> None:
    measure = import_module(f"benchmarks.scoring.suite_{suite}").measure
    by_name: dict[str, list[Figure]] = defaultdict(list)
    for case in cases:
        for figure in measure(case):
            by_name[f"{figure.name}, {figure.unit}"].append(figure)
    for name, figures in by_name.items():
        cells = [f"{_number(figure.ours)} / {_number(figure.peer)}" for figure in figures]
        ratio = geometric_mean(figure.peer / figure.ours for figure in figures)
        print(f"| {name} | {' | '.join(cells)} | **{ratio:.2f}×** |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suites", nargs="*", default=SUITES, help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--cache", type=Path, help="keep the fitted models in this folder, and reuse them")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases = [prepare(name, args.folder, args.cache or Path(scratch)) for name in args.tables]
        names = [f"{case.name} ({len(case.model.network.neurons)} neurons)" for case in cases]
        print(f"| ours / LightGBM's | {' | '.join(names)} | LightGBM's ÷ ours, geometric mean |")
        print("| --- " * (len(cases) + 2) + "|")
        with threadpool_limits(1):
            for suite in args.suites:
                print_suite(suite, cases)


if __name__ == "__main__":
    main()
