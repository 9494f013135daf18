import math

import pytest

from gmdh_compile.verify.edge_rows import with_edge_rows
from tests.support.networks import dicts_of, random_model, random_rows


@pytest.mark.parametrize("numbers", [2, 300])
def test_every_column_meets_its_edges_after_the_users_rows(numbers):
    model = random_model(0, neurons=1, numbers=numbers)
    columns, rows = model.network.columns, random_rows(model, 0, 2)
    before = repr(dicts_of(rows))
    extended = with_edge_rows(columns, rows)
    assert repr(dicts_of(extended)[:2]) == repr(dicts_of(rows)) == before
    assert extended.n_rows < 500
    for column in columns[:numbers]:
        values = extended.cells[column.name].tolist()[2:]
        assert any(map(math.isnan, values))
        beyond = math.nextafter(column.low, -math.inf), math.nextafter(column.high, math.inf)
        assert {column.low, column.high, *beyond, math.inf, -math.inf, 1e30, 5e-324} <= set(values)
    assert {"blue", "Blue ", "NA", "red", "RED", "BLUE", "blue ", "", " "} <= set(extended.cells["colour"].tolist()[2:])
    assert {-1.0, 2.5, 7.0, 0.75, math.inf} <= set(extended.cells["grade"].tolist()[2:])
