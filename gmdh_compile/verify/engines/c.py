"""Compile the generated C with the user's compiler, and run it in a process of its own."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gmdh_compile.arrays import Floats
from gmdh_compile.compiler.rendering import render
from gmdh_compile.compiler.targets.c.syntax import identifiers
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.tables.table import Cells, Text
from gmdh_compile.verify.trial import Answers, EngineAbsentError, EngineFailedError, Trial

COMPILERS = ("cc", "gcc", "clang")
TIME_LIMIT = 300
# No model's name has a hyphen, so these files replace none of its own.
DRIVER = "verify-driver"


@dataclass(frozen=True)
class Toolchain:
    """The start of each command."""

    # Compiles the generated source.
    compile: Sequence[str]
    # Compiles the calling program, and links the two.
    link: Sequence[str]
    # Runs the result, if it is for another processor.
    emulate: Sequence[str] = ()


def run(trial: Trial) -> Answers:
    compiler = find_compiler()
    batch, one_by_one = score(trial, Toolchain([*compiler, "-O2"], compiler))
    for field in ("values", "classes", "unfamiliar"):
        if not np.array_equal(getattr(batch, field), getattr(one_by_one, field), equal_nan=field == "values"):
            raise EngineFailedError(f"{trial.options.name}_predict and its batch form give different answers")
    return batch


def find_compiler() -> list[str]:
    if command := shlex.split(os.environ.get("CC", "")):
        if not shutil.which(command[0]):
            raise EngineAbsentError(f"the C compiler {command[0]!r}, which CC names, is not installed")
        return command
    if found := next(filter(shutil.which, COMPILERS), None):
        return [found]
    raise EngineAbsentError("no C compiler was found: install gcc or clang, or name one in CC")


def score(trial: Trial, tools: Toolchain) -> tuple[Answers, Answers]:
    """The answers of the batch function and of the one-row function."""
    folder, name, target = trial.folder.resolve(), trial.options.name, trial.model.network.target
    columns = [column.name for column in trial.model.network.columns]
    _write_driver(trial, columns)
    _execute([*tools.compile, "-c", f"{name}.c", "-o", f"{name}.o"], folder)
    _execute([*tools.link, f"{DRIVER}.c", f"{name}.o", "-o", DRIVER, "-lm"], folder)
    engine = _execute([*tools.emulate, str(folder / DRIVER)], folder).partition(" (")[0] or Path(tools.compile[0]).name

    names = (folder / "names").read_bytes().decode(errors="replace").split("\0")[:-1]
    if names[: len(columns)] != columns:
        raise EngineFailedError(f"{name}_input_names does not list the model's columns")
    labels = [str(label) for label in target.labels] if isinstance(target, ClassTarget) else []
    positions = {k: labels.index(label) for k, label in enumerate(names[len(columns) :]) if label in labels}
    written, shape = np.fromfile(folder / "answers"), (2, trial.rows.n_rows, (len(labels) or 1) + 2)
    if len(written) != 1 + np.prod(shape):
        raise EngineFailedError(f"{name}_n_outputs is not the model's number of outputs")

    def answers(rows: Floats) -> Answers:
        classes = np.array([positions.get(k, -1) for k in rows[:, -2].tolist()], np.int64) if labels else None
        size = (folder / f"{name}.o").stat().st_size
        return Answers(rows[:, :-2], classes, rows[:, -1].astype(np.int64), float(written[0]), size, engine)

    batch, one_by_one = written[1:].reshape(shape)
    return answers(batch), answers(one_by_one)


def _words(cells: Cells) -> list[bytes]:
    # A C string ends at NUL. No category holds one, and none holds this byte either, since it is not UTF-8.
    return [word.encode().replace(b"\0", b"\xff") for word in cells.words] if isinstance(cells, Text) else []


def _write_driver(trial: Trial, columns: list[str]) -> None:
    cells = [trial.rows.cells[column] for column in columns]
    words = list(map(_words, cells))
    with (trial.folder / "cells").open("wb") as file:
        for column, spellings in zip(cells, words, strict=True):
            file.writelines(word + b"\0" for word in spellings)
            file.write(np.asarray(column.positions if isinstance(column, Text) else column, float).tobytes())
    driver = render(
        "c/driver.c.j2",
        m=trial.options.name,
        precision=trial.options.precision,
        self_test=trial.options.self_test,
        n_rows=trial.rows.n_rows,
        inputs=list(zip(identifiers(columns), map(len, words), strict=True)),
        longest_word=max((len(word) for spellings in words for word in spellings), default=0),
        most_words=max(map(len, words)),
    )
    (trial.folder / f"{DRIVER}.c").write_bytes(driver)


def _execute(command: Sequence[str], folder: Path) -> str:
    program = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, errors="replace", timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise EngineFailedError(f"{program} did not finish in {TIME_LIMIT} s") from None
    except OSError as error:
        raise EngineFailedError(f"{program} could not be started: {error.strerror}") from None
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"{program} ended with status {done.returncode}"]
        raise EngineFailedError(next((line for line in lines if "error" in line.lower()), lines[0]))
    return done.stdout
