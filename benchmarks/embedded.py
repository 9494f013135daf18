"""Default models in 32-bit C: which export in fixed point, how far each precision strays, and the size on a Cortex-M4.

    python -m benchmarks.embedded FOLDER

FOLDER holds tables named NAME.csv.gz, each with its target last. Errors are the largest that `verify` finds, on the
table's rows and its own edge rows, in the target's standard deviations or in probability. Sizes are of a linked image
that keeps every function, with whatever those need from libraries. Nothing here is timed.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions, Precision
from gmdh_compile.fitting import fit
from gmdh_compile.network.columns import NumberTarget
from gmdh_compile.network.model import Model
from gmdh_compile.network.model_file import read_model, serialise
from gmdh_compile.tables.opening import open_table
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.table import Table
from gmdh_compile.training.preparation import Roles
from gmdh_compile.training.residual import Residual
from gmdh_compile.verify.results import Check
from gmdh_compile.verify.verification import verify

SIZED_TABLES, SIZED_NEURONS = ("concrete", "kin8nm", "power", "protein"), 32
CORTEX_M4 = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]


def fitted(table: Table, method: Residual, path: Path) -> Model:
    if not path.exists():
        path.write_bytes(serialise(fit(table, Roles(target=table.names[-1]), method).model))
    return read_model(path)


def error_of(check: Check, model: Model) -> str:
    if check.difference is None:
        return check.reason
    target = model.network.target
    error = check.difference / (target.spread if isinstance(target, NumberTarget) else 1)
    return f"{error:.1e}" + ("" if check.status == "passed" else " (fails)")


def image_bytes(model: Model, precision: Precision) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in generate(model, "c", ExportOptions(precision=precision)).items():
            Path(folder, name).write_bytes(content)
        link = [*CORTEX_M4, "-nostartfiles", "-Wl,-e,model_predict", "model.c", "-o", "image", "-lm"]
        subprocess.run(link, cwd=folder, check=True)
        report = subprocess.check_output(["arm-none-eabi-size", "image"], cwd=folder, text=True)
    return int(report.splitlines()[1].split()[3])


def print_errors(tables: dict[str, Table], cache: Path) -> None:
    print("| table | neurons | float32 error | fixed-point error |\n| --- | --- | --- | --- |")
    passed = 0
    for name, table in tables.items():
        model = fitted(table, Residual(), cache / f"{name}.json")
        single, fixed = (
            verify(model, table, targets=["c"], options=ExportOptions(precision=precision)).checks[0]
            for precision in ("float32", "fixed")
        )
        passed += fixed.status == "passed"
        errors = f"{error_of(single, model)} | {error_of(fixed, model)}"
        print(f"| {name} | {len(model.network.neurons)} | {errors} |", flush=True)
    print(f"\n{passed} of {len(tables)} export in fixed point and pass `verify`.\n")


def print_sizes(tables: dict[str, Table], cache: Path) -> None:
    print("| table | neurons | Cortex-M4 bytes, float32 | fixed point |\n| --- | --- | --- | --- |")
    for name in filter(tables.__contains__, SIZED_TABLES):
        model = fitted(tables[name], Residual(max_neurons=SIZED_NEURONS), cache / f"{name}-{SIZED_NEURONS}.json")
        sizes = f"{image_bytes(model, 'float32'):,} | {image_bytes(model, 'fixed'):,}"
        print(f"| {name} | {len(model.network.neurons)} | {sizes} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="+", help="all in the folder by default")
    parser.add_argument("--cache", type=Path, help="keep the fitted models in this folder, and reuse them")
    args = parser.parse_args()
    names = args.tables or sorted(path.name.removesuffix(".csv.gz") for path in args.folder.glob("*.csv.gz"))
    tables = {name: open_table(args.folder / f"{name}.csv.gz", ReadOptions()) for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        cache = args.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        print_errors(tables, cache)
        print_sizes(tables, cache)


if __name__ == "__main__":
    main()
