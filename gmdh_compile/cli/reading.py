"""Open the table that a command was given."""

from pathlib import Path

from gmdh_compile.cli.groups import given
from gmdh_compile.cli.options import ReadingOptions
from gmdh_compile.tables.opening import open_table
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.table import Table


def read_options(reading: ReadingOptions) -> ReadOptions:
    return ReadOptions(**given(reading))


def open_data(data: Path, reading: ReadingOptions) -> Table:
    return open_table(data, read_options(reading))
