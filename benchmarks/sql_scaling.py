"""How each database's time grows with the size of a 10-class model.

    python -m benchmarks.sql_scaling [DIALECT ...]

Each time is one statement, from parsing to the last row, on a random network whose head reads every neuron.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import DialectName, ExportOptions
from gmdh_compile.compiler.targets.sql.dialects import DIALECTS
from gmdh_compile.verify.engines.sql import run
from gmdh_compile.verify.engines.sql.database import connect
from gmdh_compile.verify.trial import Trial
from tests.sql import servers
from tests.support.networks import random_model, random_rows

NEURONS = (125, 250, 500)
ROWS = 5_000


def seconds(dialect: DialectName, neurons: int, folder: Path, url: str | None) -> float:
    model, options = random_model(neurons, neurons=neurons, classes=10), ExportOptions(dialect=dialect)
    (folder / "model.sql").write_bytes(generate(model, "sql", options)["model.sql"])
    return run(Trial(model, options, folder, random_rows(model, 0, ROWS), url)).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dialects", nargs="*", default=list(DIALECTS))
    print(f"| seconds for {ROWS:,} rows | {' | '.join(f'{n} neurons' for n in NEURONS)} | last ÷ first |")
    print("| --- " * (len(NEURONS) + 2) + "|")
    for dialect in parser.parse_args().dialects:
        with (
            tempfile.TemporaryDirectory() as scratch,
            servers.started(dialect) as url,
            closing(connect(dialect, Path(scratch), url)) as database,
        ):
            # The first model only warms the engine.
            _, *times = (seconds(dialect, neurons, Path(scratch), url) for neurons in (60, *NEURONS))
            cells = " | ".join(f"{value:.2f}" for value in times)
            print(f"| {database.version()} | {cells} | {times[-1] / times[0]:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
