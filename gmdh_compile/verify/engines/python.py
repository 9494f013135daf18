"""Run generated Python in an isolated process, where nothing but the standard library can be imported."""

import json
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np

from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.tables.table import Cells
from gmdh_compile.verify.trial import Answers, EngineFailedError, Trial, label_positions

DRIVER = Path(__file__).with_name("python_driver.py")


def run(trial: Trial) -> Answers:
    module, rows, output = (trial.folder / name for name in (f"{trial.options.name}.py", "rows.json", "answers.json"))
    rows.write_text(json.dumps({name: _values(cells) for name, cells in trial.rows.cells.items()}))
    command = [sys.executable, "-I", "-S", str(DRIVER), str(module), str(rows), str(output)]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=trial.folder)
    if process.returncode or not output.exists():
        raise EngineFailedError(process.stderr.strip().rpartition("\n")[2] or "the process ended without an answer")
    answers, target = json.loads(output.read_bytes()), trial.model.network.target
    try:
        if isinstance(target, ClassTarget):
            values = [[by_label[label] for label in target.labels] for by_label in map(dict, answers["probabilities"])]
            classes = label_positions(target, answers["predictions"])
        else:
            values, classes = [[prediction] for prediction in answers["predictions"]], None
        return Answers(
            values=np.array(values, float),
            classes=classes,
            unfamiliar=np.array(answers["unfamiliar"], np.int64),
            seconds=answers["seconds"],
            size=module.stat().st_size,
            engine=f"Python {platform.python_version()}",
        )
    except (KeyError, TypeError, ValueError) as error:
        raise EngineFailedError(f"its answers are not of this model's kind: {error!r}") from None


def _values(cells: Cells) -> list[object]:
    """Every other gap is None, since callers use both that and NaN or blank text."""
    return [None if row % 2 and (cell != cell or cell == "") else cell for row, cell in enumerate(cells.tolist())]
