import gzip
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from gmdh_compile.errors import InputError
from gmdh_compile.tables.files import delimited
from tests.tables.helpers import as_csv, cells_of, predicted, prepared, rows_of, table_of

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
TOKENS = [*',;\t|"\n\r .-#\0é', "\r\n", "0", "1", "007", "2,5", "1.234", "1e999", "1e200", "NA", "true", "Total", "y"]
TOKENS += ["2024-01-01", "sep=", "\ufeff", "price", "city", "member"]
soup = st.lists(st.sampled_from(TOKENS), max_size=40).map("".join)
cell = st.lists(st.sampled_from(TOKENS), max_size=2).map("".join)
grids = st.lists(st.lists(cell, min_size=4, max_size=4), max_size=12).map(
    lambda rows: as_csv([["price", "city", "member", "y"], *rows])
)
texts = st.builds(str.encode, soup | grids, st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.just("replace"))
magic = st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"\xff\xfe"])


@seeded
@given(texts | texts.map(gzip.compress) | st.builds(bytes.__add__, magic, st.binary(max_size=60)))
def test_any_file_ends_in_a_result_or_a_clear_error(tmp_path_factory, content):
    def train(table):
        dataset = prepared(table, table.names[-1], holdout=0.2).dataset
        assert len(rows_of(dataset.batches)) == dataset.n_rows >= 2

    for use in (train, predicted):
        try:
            use(table_of(tmp_path_factory.getbasetemp(), content, "data"))
        except InputError as error:
            assert len(str(error).splitlines()) == 1


@seeded
@given(
    rows=st.lists(st.tuples(st.floats(allow_nan=False), st.text(max_size=8) | soup), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    piece=st.sampled_from([1, 30, 10_000]),
)
def test_what_was_written_is_read_back(tmp_path_factory, rows, delimiter, line_end, encoding, piece):
    text = as_csv([("x", "words"), *rows], delimiter=delimiter, lineterminator=line_end, quoting=2)
    with patch.object(delimited, "PIECE_CHARACTERS", piece):
        table = table_of(tmp_path_factory.getbasetemp(), text.encode(encoding), delimiter=delimiter)
        cells = cells_of(table, {"x": "number", "words": "text"})
    assert list(zip(cells["x"], cells["words"], strict=True)) == rows
