import pytest

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import TextCategories
from gmdh_compile.tables.frames import as_table
from tests.tables.helpers import cells_of, prepared

MEASURED = [f"{k}.5" for k in range(30)]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "NA", "n/a", "NaN", "Null", "?", " ", None], "number", [1, *[None] * 7]),
        (["EU", "NA", "None", "?", None], "text", ["EU", "NA", "None", "?", ""]),
        (["inf", "-Infinity", " 1e3 "], "number", [float("inf"), float("-inf"), 1000]),
        (["0", "0.5", "10"], "number", [0, 0.5, 10]),
        (["12,34,567.5", "1'000"], "number", [1234567.5, 1000]),
        (["10001", "02134", "94110"], "text", ["10001", "02134", "94110"]),
        (["TRUE", " false", "1", "NA"], "boolean", [1, 0, 1, None]),
        (["1st", "2nd", "3rd"], "text", ["1st", "2nd", "3rd"]),
        (["36 months", "60 months"], "text", ["36 months", "60 months"]),
        (["2", "4", "more", "2", "4", "more"], "text", ["2", "4", "more"] * 2),
    ],
)
def test_what_cells_mean(cells, kind, values):
    table = as_table({"a": cells})
    assert table.kinds(["a"]) == {"a": kind}
    assert cells_of(table) == {"a": values}


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31 Jan 2024",
        "Jan 31, 2024",
        "2024-01-31T10:00:00Z",
        "9:30",
    ],
)
def test_dates(cell):
    assert as_table({"a": [cell, None]}).kinds(["a"]) == {"a": "date"}


def test_a_leading_zero_at_the_very_end_still_makes_codes():
    assert as_table({"a": ["10001"] * 40_000 + ["02134"]}).kinds(["a"]) == {"a": "text"}


@pytest.mark.parametrize(
    ("cells", "row"),
    [
        (["1", "2", "two", "1"], 2),
        ([*MEASURED, "#DIV/0!"], 30),
        ([*MEASURED, "true"], 30),
        ([*MEASURED, "1,5"], 30),
        ([*MEASURED, *["-"] * 60], 30),
        ([f"${cell}" for cell in MEASURED], 0),
        ([f"{cell} kg" for cell in MEASURED], 0),
        ([f"{cell}%" for cell in MEASURED], 0),
        ([*MEASURED, *(f"({cell})" for cell in MEASURED)], 30),
        ([*MEASURED, *(f"<{k}" for k in range(8))], 30),
    ],
)
def test_strays_are_reported_and_never_make_categories(cells, row):
    with pytest.raises(InputError, match=rf"^row {row} \(counting from 0\), column 'a'"):
        cells_of(as_table({"a": cells}))


def test_calling_a_column_categorical_settles_its_strays():
    table = as_table({"a": ["1", "2", "two", "1"], "y": [1, 2, 3, 4]})
    assert prepared(table, categorical=("a",)).dataset.columns == (TextCategories("a", (("1",), ("2",), ("two",))),)
