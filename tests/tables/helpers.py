import csv
import io

import numpy as np

from gmdh_compile.network.columns import NumberColumn, NumberTarget, TextCategories
from gmdh_compile.network.graph import Feature, Head, Network
from gmdh_compile.scoring import write_predictions
from gmdh_compile.tables.opening import open_table
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.table import Text
from gmdh_compile.training.dataset import Batch
from gmdh_compile.training.preparation import Roles, prepare
from tests.support.networks import model_of

CITIES = (("Bern",), ("New York, NY",), ("Zürich",))
# y = price + 100 for a member + 10, 20 or 30 by city (5 if it is missing, 0 if it is unseen)
MODEL = model_of(
    Network(
        (NumberColumn("price", -5.0, 9000.0), TextCategories("city", CITIES), NumberColumn("member", 0.0, 1.0, True)),
        NumberTarget("y", 0.0, 9000.0, 0.0, 1.0),
        (
            Feature("scaled", 0, (7.0, -5.0, 9000.0, 0.0, 1.0)),
            Feature("lookup", 1, (10.0, 20.0, 30.0, 5.0, 0.0)),
            Feature("scaled", 2, (0.0, 0.0, 1.0, 0.0, 1.0)),
        ),
        (),
        Head((0, 1, 2), ((1.0, 1.0, 100.0),), (0.0,), "none", None),
    )
)


def table_of(folder, content, name="data.csv", **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return open_table(path, ReadOptions(**options))


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def cells_of(table, kinds=None):
    """Each column as a list, with None for a missing number."""
    kinds = kinds or table.kinds(table.names)
    columns = {name: [] for name in kinds}
    for block in table.read(kinds, 2).gather(lambda block: block):
        for name, values in columns.items():
            cells = block.cells[name]
            values += (
                cells.tolist() if isinstance(cells, Text) else [None if np.isnan(v) else v for v in cells.tolist()]
            )
    return columns


def predicted(table, model=MODEL, keep=()):
    """The output's rows, header first, and the notes."""
    out = io.BytesIO()
    notes = write_predictions(model, table, out, keep, 2)
    return list(csv.reader(io.StringIO(out.getvalue().decode(), newline=""))), " ".join(notes)


def predictions(table):
    return [float(row[0]) for row in predicted(table)[0][1:]]


def prepared(table, target="y", holdout=0.0, jobs=2, **roles):
    return prepare(table, Roles(target, **roles), holdout, 0, jobs)


def rows_of(batches):
    return Batch.join(list(batches.gather(lambda batch: batch)))
