import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

from gmdh_compile.compiler.lowering import lower
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import NumericCategories
from gmdh_compile.scoring import score_table
from gmdh_compile.tables.frames import as_table
from tests.tables.helpers import MODEL, cells_of, prepared, rows_of

COLUMNS = {"price": [1234, None, 7000], "city": ["Zürich", None, "Bern"], "member": [True, False, None]}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
PANDAS = pd.DataFrame(COLUMNS)
FRAMES = {
    "pandas": PANDAS,
    "pandas nullable": PANDAS.convert_dtypes(),
    "pandas Arrow-backed": PANDAS.convert_dtypes(dtype_backend="pyarrow"),
    "pandas categorical": PANDAS.astype("category"),
    "pandas objects": PANDAS.convert_dtypes().astype(object),
    "pandas mixed": PANDAS.assign(price=[1234, pd.NA, " 7e3"], member=["TRUE", False, np.nan]),
    "pandas text": PANDAS.assign(price=["1234", "n/a", "7000"], city=["Zürich", "  ", "Bern"]),
    "pandas reordered": PANDAS.iloc[:, ::-1].rename(columns=str.title).set_axis([9, 9, 2]).assign(extra=[{}, 1j, 0]),
    "Polars": pl.DataFrame(COLUMNS),
    "Polars categorical": pl.DataFrame(COLUMNS).cast({"city": pl.Categorical, "price": pl.Float32}),
    "Polars enum": pl.DataFrame(COLUMNS).cast({"city": pl.Enum(["Bern", "Zürich"])}),
    "Arrow": pa.table(COLUMNS),
    "Arrow chunked and sliced": pa.concat_tables([pa.table(COLUMNS)] * 2).take([2, 0, 1, 2]).slice(1),
    "Arrow batch": pa.record_batch(COLUMNS),
    "dict": COLUMNS,
    "object array": np.array(ROWS, object),
    "lists": [[1234, "Zürich", True], [np.nan, np.nan, False], [7000, "Bern", np.nan]],
}


def scores(data):
    return score_table(lower(MODEL.network), as_table(data, list(COLUMNS)))


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_behave_as_files_do(kind):
    assert scores(FRAMES[kind]).values[:, 0].tolist() == [1364, 12, 7010]


@pytest.mark.parametrize("frame", [PANDAS[:0], pl.DataFrame(COLUMNS)[:0], np.empty((0, 3))])
def test_no_rows(frame):
    assert scores(frame).values.shape == (0, 1)


def test_a_new_spelling_is_matched_and_said():
    with pytest.warns(UserWarning, match="'city'.*' BERN' to 'Bern'"):
        result = scores({"price": [1, 1], "city": [" BERN", "Basel"], "member": [0, 0]})
    assert (result.values[:, 0].tolist(), result.unfamiliar.tolist()) == ([11, 1], [0, 1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (PANDAS.assign(price=[1, "lots", 3]), r"^row 1 \(counting from 0\), column 'price': 'lots' is not a number"),
        (PANDAS.assign(price=pd.Timestamp("2024-01-01")), "column 'price': '2024-01-01.*' is a date or a time"),
        (PANDAS.assign(price=1j), "complex"),
        (PANDAS[["price"]], "no columns 'city', 'member'"),
        (pd.concat([PANDAS, PANDAS], axis=1), "2 columns named 'price'"),
        (np.zeros((2, 4)), "4 columns, but 3 are expected"),
        (np.zeros(3), "Reshape"),
        ([[1, 2, 3], [1]], "same number of values"),
        (scipy.sparse.eye(3), "sparse"),
        (COLUMNS | {"city": ["Bern"]}, "'city' has 1 rows"),
    ],
)
def test_bad_frames(data, message):
    with pytest.raises(InputError, match=message):
        scores(data)


def test_masked_cells_are_missing():
    assert cells_of(as_table(np.ma.masked_equal([[1], [9]], 9))) == {"x1": [1, None]}


def test_a_categorical_type_makes_numbers_categories():
    frame = pd.DataFrame({"grade": pd.Categorical([7, 3, 7, None]), "y": [1, 2, 3, 5]})
    dataset = prepared(as_table(frame)).dataset
    assert dataset.columns == (NumericCategories("grade", (3.0, 7.0)),)
    assert rows_of(dataset.batches).x.tolist() == [[1, 0, 1, 2]]


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame, np.float32])
def test_arrays_reach_the_trainer_unchanged_and_are_left_unchanged(layout):
    x = np.random.default_rng(0).integers(9, size=(20_001, 3)) * -1.0
    x[5, 1] = np.nan
    given = layout(x.copy())
    dataset = prepared(as_table(given, extra={"y": x[:, 0] + 1}), task="regression").dataset
    assert np.array_equal(rows_of(dataset.batches).x, x.T, equal_nan=True)
    assert np.asarray(given, float).tobytes() == x.tobytes()
    assert list(dataset.batches.gather(len)) == [10_000, 10_001]
