import datetime
import decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import NumericCategories
from gmdh_compile.tables import opening
from gmdh_compile.tables.files import delimited, parquet
from gmdh_compile.tables.opening import open_table
from gmdh_compile.tables.options import ReadOptions
from gmdh_compile.tables.sampling import sample_rows
from tests.tables.helpers import as_csv, cells_of, predicted, predictions, prepared, rows_of, table_of

COLUMNS = {"price": [1234.5, None, 7000.0], "city": ["Zürich", None, "Bern"], "member": [True, False, None]}
EXPECTED = [1364.5, 12.0, 7010.0]
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_a_workbook_with_a_cover_a_title_and_a_margin(tmp_path):
    table = open_table(workbook(tmp_path, Cover=[["Read me"]], Data=[["Title"], [], *([None, *row] for row in ROWS)]))
    assert predictions(table) == EXPECTED
    assert "Read the sheet 'Data'" in table.notes[0]


def test_a_choice_of_sheet(tmp_path):
    path = workbook(tmp_path, Old=ROWS[:2], New=ROWS)
    assert predictions(open_table(path, ReadOptions(sheet="new"))) == EXPECTED
    with pytest.raises(InputError, match="'Old', 'New': choose one with --sheet"):
        open_table(path)
    with pytest.raises(InputError, match="no sheet 'Next'; it has 'Old', 'New'"):
        open_table(path, ReadOptions(sheet="Next"))


def test_workbook_cells_keep_their_meaning(tmp_path):
    day = datetime.date(2024, 1, 31)
    rows = [["code", "x", "day"], ["007", 1.234, day], [12, "2,5", day], [13, 0.1 + 0.7, day]]
    table = open_table(workbook(tmp_path, Data=rows), ReadOptions(decimal=","))
    assert table.kinds(table.names) == {"code": "text", "x": "number", "day": "date"}
    assert cells_of(table) == {"code": ["007", "12", "13"], "x": [1.234, 2.5, 0.1 + 0.7], "day": ["2024-01-31"] * 3}
    with pytest.raises(InputError, match=r"row 3 of .*book.xlsx, column 'x': '2,5' .*--decimal ','"):
        cells_of(open_table(tmp_path / "book.xlsx"))


def test_merged_cells_and_error_cells(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=[["c", "x"], ["a", 1], [None, 2], ["b", "#DIV/0!"]]))
    book.active.merge_cells("A2:A3")
    book.save(path)
    assert cells_of(open_table(path), {"c": "text"}) == {"c": ["a", "a", "b"]}
    with pytest.raises(InputError, match=r"row 4 .*'#DIV/0!' is not a number"):
        cells_of(open_table(path))


def test_parquet_types(tmp_path):
    columns = {
        "price": [decimal.Decimal("1234.50"), None, decimal.Decimal(7000)],
        "city": pa.array(COLUMNS["city"]).dictionary_encode(),
        "member": COLUMNS["member"],
        "key": [2**62 + 1, 2, None],
        "when": [datetime.datetime(2024, 1, 1)] * 3,
        "tags": [[1], [], None],
    }
    pq.write_table(pa.table(columns), tmp_path / "data.parquet")
    table = open_table(tmp_path / "data.parquet")
    assert predictions(table) == EXPECTED
    assert [row[0] for row in predicted(table, keep=["key"])[0]] == ["key", str(2**62 + 1), "2", ""]
    assert list(table.kinds(table.names).values()) == ["number", "text", "boolean", "number", "date", "text"]


def test_damaged_parquet(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        table_of(tmp_path, b"PAR1 and no more", "data.parquet")


def test_a_folder_of_mixed_partitioned_files(tmp_path):
    for city in ("Bern", "Z%C3%BCrich"):
        (tmp_path / f"city={city}").mkdir()
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".hidden.csv").write_text("junk")
    pq.write_table(pa.table({"price": [1, 2], "member": [True, False]}), tmp_path / "city=Bern" / "0.parquet")
    (tmp_path / "city=Z%C3%BCrich" / "0.csv").write_text("Member;Price\nfalse;3,5\n")
    assert predictions(open_table(tmp_path)) == [111, 12, 33.5]


def test_a_folder_names_the_file_that_differs(tmp_path):
    with pytest.raises(InputError, match="has no CSV, TSV or Parquet files"):
        open_table(tmp_path)
    (tmp_path / "1.csv").write_text("a,b\n1,2\n")
    (tmp_path / "2.csv").write_text("a,z\n1,2\n")
    with pytest.raises(InputError, match=r"2.csv differs from .*1.csv: the table has no column 'b'"):
        cells_of(open_table(tmp_path))


@pytest.fixture
def long_files(tmp_path):
    rng, n = np.random.default_rng(0), 40_000
    columns = {"x": rng.normal(size=n), "c": rng.choice(["a", "b\n,", 'c"'], n), "y": np.sort(rng.integers(2, size=n))}
    pq.write_table(pa.table(columns), tmp_path / "long.parquet", row_group_size=7001)
    (tmp_path / "long.csv").write_text(as_csv([columns, *zip(*(v.tolist() for v in columns.values()), strict=True)]))
    return tmp_path / "long.csv", tmp_path / "long.parquet"


def test_streaming_gives_the_dataset_that_memory_does(long_files, monkeypatch):
    remembered = prepared(open_table(long_files[0]), holdout=0.2)
    monkeypatch.setattr(opening, "MEMORY_BYTES", 0)
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 50_001)
    monkeypatch.setattr(parquet, "RUN_CELLS", 30_000)
    for path in long_files:
        streamed = prepared(open_table(path), holdout=0.2)
        assert streamed.fingerprint == remembered.fingerprint
        assert streamed.dataset.columns == remembered.dataset.columns
        assert streamed.dataset.class_counts == remembered.dataset.class_counts
        for _ in range(2):
            assert np.array_equal(rows_of(streamed.dataset.batches).x, rows_of(remembered.dataset.batches).x)


def test_a_streamed_csv_is_not_parsed_again_for_each_pass(long_files, monkeypatch):
    monkeypatch.setattr(opening, "MEMORY_BYTES", 0)
    dataset = prepared(open_table(long_files[0])).dataset
    long_files[0].unlink()
    assert len(rows_of(dataset.batches)) == 40_000


def test_a_sample_is_seeded_spread_out_and_the_same_for_any_blocks(long_files, monkeypatch):
    kinds = {"x": "number", "c": "text"}
    everything = cells_of(open_table(long_files[0]))
    sample = sample_rows(open_table(long_files[0]), kinds, 500, 1)
    assert (sample.table_rows, sample.block.n_rows) == (40_000, 500)
    assert 200 < (sample.rows < 20_000).sum() < 300
    for name in kinds:
        assert sample.block.cells[name].tolist() == [everything[name][row] for row in sample.rows]
    monkeypatch.setattr(opening, "MEMORY_BYTES", 0)
    assert np.array_equal(sample_rows(open_table(long_files[1]), kinds, 500, 1).rows, sample.rows)
    assert not np.array_equal(sample_rows(open_table(long_files[1]), kinds, 500, 2).rows, sample.rows)


def test_numbers_called_categories_compare_by_value(tmp_path):
    table = table_of(tmp_path, "c,y\n1,1\n1.0,2\n2,3\nNA,4\n")
    assert prepared(table, categorical=("C",)).dataset.columns == (NumericCategories("c", (1.0, 2.0)),)
