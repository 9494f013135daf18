"""Rows and separators that a spreadsheet adds, which would pass for data."""

import numpy as np
import pandas as pd
import pytest

from gmdh_compile.errors import InputError
from gmdh_compile.tables.frames import as_table
from tests.tables.helpers import cells_of, table_of

AREAS = list(range(100, 220, 10))
ROWS = "city,area\n" + "".join(f"Bern,{area}\n" for area in AREAS)


@pytest.mark.parametrize(
    "footer",
    ["Total,1860\nAverage,155\n", "Mean,155\nSum:,1860\n", ",1860\n,155\n", "Average,155\n", "Total,1860\nCount,12\n"],
)
def test_a_footer_is_skipped_and_named(footer, tmp_path):
    table = table_of(tmp_path, ROWS + footer)
    assert cells_of(table)["area"] == AREAS
    assert "Skipped row" in table.notes[0] and " 14 " in table.notes[0]


@pytest.mark.parametrize("last", [",155\n", "Average,170\n", "Total,1500\n"])
def test_a_row_that_only_looks_like_a_footer_is_data(last, tmp_path):
    assert len(cells_of(table_of(tmp_path, ROWS + last))["area"]) == len(AREAS) + 1


def test_subtotals_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 14 of .* is a subtotal"):
        cells_of(table_of(tmp_path, ROWS + "Bern Total,1860\nThun,5\nThun,7\nThun Total,12\nGrand Total,1872\n"))


def test_points_that_may_separate_thousands_need_the_option(tmp_path):
    text = "area;rooms\n2.092;3\n602;1\n1.174;2\n"
    with pytest.raises(InputError, match=r"'2\.092' in the column 'area' could be read two ways: say --decimal"):
        cells_of(table_of(tmp_path, text))
    assert cells_of(table_of(tmp_path, text, decimal=","))["area"] == [2092, 602, 1174]
    assert cells_of(table_of(tmp_path, text + "7;1.5\n"))["area"] == [2.092, 602, 1.174, 7]


def test_a_duration_is_not_read_as_a_number():
    table = as_table(pd.DataFrame({"wait": pd.to_timedelta([np.nan, 5], unit="s")}))
    with pytest.raises(InputError, match=r"row 1 .* is a date or a time, not a number"):
        next(table.read({"wait": "number"}, 1).gather(lambda block: block))


@pytest.mark.parametrize(
    "rows",
    [
        "Good,2001,5\nPoor,2003,9\nGood,2002,6\nAverage,2002,40\nGood,2004,7\n",
        "Average,2001,5\nGood,2003,9\nGood,2002,7\nAverage,2002,7\nPoor,2004,8\n",
    ],
    ids=["only the year is near its mean", "the label is also above"],
)
def test_a_category_called_average_is_data(rows, tmp_path):
    assert len(cells_of(table_of(tmp_path, "grade,year,area\n" + rows))["area"]) == 5
