"""What an engine is asked to run, and what it reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gmdh_compile.arrays import Floats, Ints
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Model
from gmdh_compile.tables.table import Block


@dataclass(frozen=True)
class Trial:
    model: Model
    options: ExportOptions
    # A scratch folder that holds the generated files. The engine may write there.
    folder: Path
    # Raw cells for each of the network's columns: floats for numbers, Text for text categories.
    rows: Block
    # The user's own server, for SQL.
    database_url: str | None = None


@dataclass(frozen=True)
class Answers:
    values: Floats  # [rows, outputs]
    # The position of the label that the generated code itself gave, -1 for any other; None for a number.
    classes: Ints | None
    unfamiliar: Ints
    # Scoring all the rows, without compiling or loading.
    seconds: float
    # What the user would deploy, in bytes: object code for C, the file otherwise.
    size: int
    # Name and version, such as "SQLite 3.40.1".
    engine: str


def label_positions(target: ClassTarget, labels: Iterable[object]) -> Ints:
    """For `Answers.classes`, from an engine that keeps a label's type: there 1 is neither True nor 1.0."""
    positions = {repr(label): position for position, label in enumerate(target.labels)}
    return np.array([positions.get(repr(label), -1) for label in labels], np.int64)


class EngineAbsentError(Exception):
    """The engine is not installed. The message names it and says how to get it."""


class EngineFailedError(Exception):
    """The engine rejected or crashed on the generated code. The message is the engine's own."""
