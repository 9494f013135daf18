import gzip
import io
import re
import sys
from types import SimpleNamespace

import pytest

from gmdh_compile.errors import InputError
from gmdh_compile.tables.opening import open_table
from gmdh_compile.tables.options import ReadOptions
from tests.tables.helpers import as_csv, cells_of, predicted, predictions, prepared, table_of

HEADER = ["price", "city", "member", "note"]
BODY = [
    ["1234.5", "Zürich", "true", "a"],
    ["20.25", "New York, NY", "false", "b"],
    ["7000", "Bern", "true", "c"],
    ["-3.5", "Bern", "false", "d"],
]
ROWS = [HEADER, *BODY]
CLEAN = as_csv(ROWS)
EXPECTED = [1364.5, 40.25, 7110.0, 6.5]


def with_prices(*prices, **dialect):
    return as_csv([HEADER, *([price, *row[1:]] for price, row in zip(prices, BODY, strict=True))], **dialect)


SAVED_AS = {
    "clean": CLEAN,
    "tabs": as_csv(ROWS, delimiter="\t"),
    "bars": as_csv(ROWS, delimiter="|"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": as_csv(ROWS, delimiter=";"),
    "decimal commas": with_prices("1234,5", "20,25", "7000", "-3,5", delimiter=";"),
    "quoted decimal commas": with_prices("1234,5", "20,25", "7000", "-3,5"),
    "thousands commas": with_prices("1,234.5", "20.25", "7,000", "-3.5"),
    "thousands points": with_prices("1.234,5", "20,25", "7.000", "-3,5", delimiter=";"),
    "thousands spaces": with_prices("1\xa0234,5", "20,25", "7 000", "−3,5", delimiter=";"),
    "exponents": with_prices("1.2345E+03", "2025e-2", "+7e3", "-.35e1"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_csv(ROWS, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "CRLF": as_csv(ROWS, lineterminator="\r\n"),
    "CR": as_csv(ROWS, lineterminator="\r"),
    "no last line end": CLEAN.rstrip(),
    "all quoted": as_csv(ROWS, quoting=1),
    "title rows": "Prices, by city\n\n" + CLEAN,
    "padded title rows": "Prices,,,\n,,,\n" + CLEAN,
    "export details": "Exported by,Ann\nRows,4\n\n" + CLEAN,
    "group names": "Money,Where,,\n" + CLEAN,
    "separator hint": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "blank rows": as_csv([HEADER, [], BODY[0], ["  "], BODY[1], [""] * 4, *BODY[2:], [], [""] * 4]),
    "trailing empty columns": as_csv([[*row, "", ""] for row in ROWS]),
    "trailing delimiter in rows only": as_csv([HEADER, *([*row, ""] for row in BODY)]),
    "trailing delimiter in header only": as_csv([[*HEADER, ""], *BODY]),
    "padded cells": as_csv([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "space after delimiter": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "quoted newlines": as_csv([HEADER, *([*row[:3], 'one\n"two",\r\n3'] for row in BODY)]),
    "inch marks": CLEAN.replace(",a\n", ',5" pipe\n'),
    "upper case": CLEAN.upper(),
    "columns reversed": as_csv([row[::-1] for row in ROWS]),
    "unnamed index": as_csv([[k or "", *row] for k, row in enumerate(ROWS)]),
    "totals row": CLEAN + "8251.25,Total,,\n",
    "comment": CLEAN + "# end of export\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_predicts_as_the_clean_one(tmp_path, form):
    assert predictions(table_of(tmp_path, SAVED_AS[form])) == EXPECTED


@pytest.mark.parametrize("form", sorted(SAVED_AS.keys() - {"columns reversed", "unnamed index"}))
def test_it_also_trains_on_the_same_values(tmp_path, form):
    clean = prepared(table_of(tmp_path, CLEAN), "price", ignore=("note",))
    assert prepared(table_of(tmp_path, SAVED_AS[form]), "price", ignore=("note",)).fingerprint == clean.fingerprint


def test_standard_input_can_be_read_again(monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(gzip.compress(CLEAN.encode()))))
    table = open_table("-")
    assert predictions(table) == predictions(table) == EXPECTED


def test_numbers_with_only_commas_and_semicolons(tmp_path):
    assert cells_of(table_of(tmp_path, "1,5;2,5\n3,5;4,5\n", header_row=0)) == {"x1": [1.5, 3.5], "x2": [2.5, 4.5]}


def test_a_comma_that_could_be_either_asks(tmp_path):
    text = "a;b\n1,234;1\n2,500;2\n"
    with pytest.raises(InputError, match=r"row 2 of .*, column 'a': '1,234' could be read two ways: say --decimal"):
        cells_of(table_of(tmp_path, text))
    assert cells_of(table_of(tmp_path, text, decimal=","))["a"] == [1.234, 2.5]
    assert cells_of(table_of(tmp_path, text, decimal="."))["a"] == [1234, 2500]


def test_other_columns_settle_a_mark(tmp_path):
    assert cells_of(table_of(tmp_path, "a;b;c\n1,234;0,5;1.234\n2,500;2;12\n")) == {
        "a": [1.234, 2.5],
        "b": [0.5, 2],
        "c": [1234, 12],
    }
    assert cells_of(table_of(tmp_path, 'a,b\n"1,234",0.5\n7,2\n'))["a"] == [1234, 7]
    assert cells_of(table_of(tmp_path, 'a,b\n1.234,"1,2"\n2.345,"3,4"\n'))["a"] == [1.234, 2.345]


def test_a_windows_letter_late_in_the_file(tmp_path):
    table = table_of(tmp_path, ("a,b\n" + "1,x\n" * 50_000 + "2,café\n").encode("cp1252"))
    assert cells_of(table)["b"][-1] == "café"
    assert "Windows-1252" in table.notes[0]


def test_a_named_encoding(tmp_path):
    assert cells_of(table_of(tmp_path, "a,b\n1,東京\n".encode("shift_jis"), encoding="shift_jis"))["b"] == ["東京"]


def test_what_was_skipped_is_said(tmp_path):
    _, notes = predicted(table_of(tmp_path, "Title\n\n" + SAVED_AS["blank rows"] + "8251.25,Total,,\n"))
    assert re.search(r"Took row 3 .* Skipped 5 blank rows .* Skipped row 13 .* totals", notes)


def test_a_category_called_total_is_data(tmp_path):
    assert cells_of(table_of(tmp_path, "loss,paid\nPart,5\nPart,6\nPart,2\nTotal,90\n"))["paid"] == [5, 6, 2, 90]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,2019,2020\nx,1,2\ny,3,4\n", ["name", "2019", "2020"]),
        ("Survey\n\na,b,c\nx,y,z\n\nu,v,w\n", ["a", "b", "c"]),
        ("Author,Ann\n\nx,y\n1,2\n3,4\n5,6\n", ["x", "y"]),
        ("x,y\n1,2\n\n3,4\n5,6\n\noops,8\n9,9\n", ["x", "y"]),
        ("Readings\n\nx\n1\n2\n", ["x"]),
        ("a,,c\n1,x,3\n4,y,6\n", ["a", "column 2", "c"]),
    ],
)
def test_the_header_is_found(tmp_path, text, names):
    assert table_of(tmp_path, text).names == names


def test_a_given_header_row(tmp_path):
    assert cells_of(table_of(tmp_path, "a,b\nc,d\n1,2\n", header_row=2)) == {"c": [1], "d": [2]}


def test_a_stray_word_on_row_500_000_is_reported_with_its_row(tmp_path):
    table = table_of(tmp_path, "x,y\n" + "1.5,2\n2.5,3\n" * 249_999 + "twelve,4\n3.5,5\n")
    with pytest.raises(InputError, match=r"^row 500000 of .*data.csv, column 'x': 'twelve' is not a number"):
        prepared(table)


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    text = 'Title\n\nprice,city,member\n1,"Be\nrn",true\n\n2,Bern,maybe\n'
    with pytest.raises(InputError, match=r"^row 6 of .*, column 'member': 'maybe' is not true or false"):
        predictions(table_of(tmp_path, text))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n , \n", {}, "is empty"),
        ("a,b,c\n1,2,3\n4,5\n", {}, r"row 3 of .* has 2 cells, but the header has 3.*--delimiter"),
        ("a,b\n1,2\n1,2\n1,2\n4,5,6\n", {}, r"row 5 of .* has 3 cells, but the header has 2"),
        ('a,b\n1,x\n2,"y\n3,z\n', {}, r"row 3 of .* opens a quote that is never closed"),
        ("a,a\n1,2\n", {}, "2 columns named 'a'"),
        ("a,b\n1,2\n", {"header_row": 9}, "--header-row is 9"),
        ("a,b\n1,2\n", {"sheet": "x"}, "--sheet is for workbooks"),
        ("a,b\n1,é\n".encode("cp1252"), {"encoding": "utf-8"}, "--encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], {}, "cannot read"),
        (b"PK\x03\x04 not a workbook", {}, "as a workbook"),
        (",".join(f"c{k}" for k in range(10_001)), {}, "10,001 columns; the limit is 10,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        cells_of(table_of(tmp_path, content, **options))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"^cannot read .*nowhere.csv: No such file or directory$"):
        open_table(tmp_path / "nowhere.csv")


@pytest.mark.parametrize("options", [{"delimiter": ";;"}, {"decimal": ";"}, {"encoding": "x"}, {"header_row": -1}])
def test_bad_options(options):
    with pytest.raises(InputError, match="^--" + next(iter(options)).replace("_", "-")):
        ReadOptions(**options)


@pytest.mark.parametrize("padding", ["", "a"])
def test_utf16_of_characters_that_take_two_units(padding, tmp_path):
    word = padding + "😀" * 40
    assert cells_of(table_of(tmp_path, f"x,words\n1,{word}\n".encode("utf-16")))["words"] == [word]
