"""The predict command."""

import sys
from pathlib import Path

from gmdh_compile.cli.console import data_output, progress_bar, say, show_json
from gmdh_compile.cli.options import KeepOptions, ReadingOptions
from gmdh_compile.cli.outputs import STANDARD_STREAM, check_outputs
from gmdh_compile.cli.reading import open_data
from gmdh_compile.errors import InputError
from gmdh_compile.files import streaming_to
from gmdh_compile.fitting import count_jobs
from gmdh_compile.network.model_file import read_model
from gmdh_compile.scoring import write_predictions


def predict(
    model_file: Path,
    data: Path,
    reading: ReadingOptions,
    output: Path | None,
    kept: KeepOptions,
    jobs: int,
    as_json: bool,
) -> None:
    output = None if output == STANDARD_STREAM else output
    if as_json and not output:
        raise InputError("--json needs -o FILE, because the predictions would share standard output with it")
    check_outputs([output], [model_file, data])
    model, keep = read_model(model_file), kept.columns()
    table = open_data(data, reading)
    if output:
        with progress_bar("Predicting"), streaming_to(output) as out:
            notes = write_predictions(model, table, out, keep, count_jobs(jobs))
    else:
        try:
            notes = write_predictions(model, table, data_output(), keep, count_jobs(jobs))
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all it wanted, as in `predict | head`.
            return
    for note in notes:
        say(note)
    if as_json:
        show_json({"files": [str(output)], "notes": list(notes)})
