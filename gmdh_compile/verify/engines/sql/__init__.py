"""Run a generated SQL file on its real engine.

The query runs as it is written, except that it reads the trial's rows in place of the user's table, and that a
view is run as its query. So nothing is ever created or changed on a user's server.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np

from gmdh_compile.compiler.targets.sql.names import Names
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.tables.table import Cells, Text
from gmdh_compile.verify.engines.sql.database import Columns, Result, connect
from gmdh_compile.verify.engines.sql.urls import dialect_of
from gmdh_compile.verify.trial import Answers, EngineFailedError, Trial

__all__ = ["dialect_of", "run"]


def run(trial: Trial) -> Answers:
    names = Names(trial.model, trial.options)
    content = (trial.folder / f"{trial.options.name}.sql").read_bytes()
    text = content.decode(errors="replace")
    if names.create_view:
        text = "\n".join(_around(text, names.create_view))
    before, after = _around(text, f"FROM {names.source}")
    # Numbering the kept columns shows whether each comes out beside its own row.
    columns: Columns = {name: [f"{k}.{n}" for n in range(trial.rows.n_rows)] for k, name in enumerate(names.kept)}
    columns |= {column.name: _stored(trial.rows.cells[column.name]) for column in trial.model.network.columns}
    with closing(connect(trial.options.dialect, trial.folder, trial.database_url)) as database:
        queries = [f"{before}\nFROM {rows} AS {names.own('t')}{after}" for rows in database.load(columns)]
        start = time.perf_counter()
        results = [database.execute(query) for query in queries]
        seconds = time.perf_counter() - start
        engine = database.version()
    found = _by_name(results, [*names.kept.values(), *names.outputs], trial.rows.n_rows)
    for name, heading in names.kept.items():
        if name not in trial.rows.cells and list(found[heading]) != columns[name]:
            raise EngineFailedError(f"the kept column {name!r} does not come out as it went in")

    target, classes = trial.model.network.target, None
    if isinstance(target, ClassTarget):
        positions = {label: position for position, label in enumerate(target.labels)}
        classes = np.array([positions.get(label, -1) for label in found["prediction"]], np.int64)
    try:
        values = np.array([found[name] for name in names.outputs[1:-1] or ["prediction"]], float).T
        unfamiliar = np.array(found["unfamiliar"], np.int64)
    except (TypeError, ValueError) as error:
        raise EngineFailedError("the query gives something other than numbers") from error
    return Answers(values, classes, unfamiliar, seconds, len(content), engine)


def _around(text: str, clause: str) -> tuple[str, str]:
    before, found, after = text.partition(f"\n{clause}")
    if not found:
        raise EngineFailedError(f"the file lacks the clause that its opening comment promises: {clause!r}")
    return before, after


def _stored(cells: Cells) -> list[Any]:
    """Tables hold gaps in two ways, so every other one is NULL, and the rest stay NaN or blank."""
    values: list[Any] = cells.tolist()
    gaps = np.array([not word for word in values]) if isinstance(cells, Text) else np.isnan(cells)
    for row in np.flatnonzero(gaps)[::2]:
        values[row] = None
    return values


def _by_name(results: list[Result], headings: list[str], n_rows: int) -> dict[str, Sequence[Any]]:
    rows = [row for result in results for row in result.rows]
    if results[0].names != headings:
        raise EngineFailedError(f"the query gives the columns {results[0].names}, not {headings}")
    if len(rows) != n_rows:
        raise EngineFailedError(f"the query gives {len(rows):,} rows for {n_rows:,}")
    return dict(zip(headings, zip(*rows, strict=True), strict=True))
