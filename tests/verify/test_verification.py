import msgspec
import pytest
from msgspec.structs import replace

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import TARGETS, ExportOptions
from gmdh_compile.errors import InputError
from gmdh_compile.verify import verification as verification_module
from gmdh_compile.verify.verification import verify
from tests.support.engines import need_program
from tests.support.networks import model_of, random_model, random_rows, table_of

MODEL = random_model(0, neurons=4, classes=3)
TABLE = table_of(random_rows(MODEL, 0, 30))


@pytest.fixture(params=TARGETS)
def target(request):
    if request.param == "c":
        need_program("cc")
    return request.param


def export(folder, target, model=MODEL, **options):
    for name, content in generate(model, target, ExportOptions(**options)).items():
        (folder / name).write_bytes(content)
    return folder / name


def first_check(folder, target):
    verification = verify(MODEL, TABLE, targets=[target], folder=folder)
    assert verification.passed == (verification.checks[0].status == "passed")
    return verification.checks[0]


def with_bias_moved(by):
    head = MODEL.network.head
    return model_of(replace(MODEL.network, head=replace(head, biases=(head.biases[0] + by, *head.biases[1:]))))


def with_column(name, **changes):
    columns = tuple(replace(column, **changes) if column.name == name else column for column in MODEL.network.columns)
    return model_of(replace(MODEL.network, columns=columns))


def test_the_default_is_a_fresh_export_to_every_target():
    need_program("cc")
    verification = verify(MODEL, TABLE)
    assert [check.target for check in verification.checks] == ["c", "python", "sql", "sql", "onnx"]
    assert verification.passed
    for check in verification.checks:
        assert (check.status, check.file, check.labels_differing) == ("passed", None, 0)
        assert check.difference < 1e-12 and check.size > 0 and check.seconds_per_row > 0
    text = str(verification)
    assert "freshly exported code with predict on all 30 rows" in text and "SQLite" in text and "DuckDB" in text
    assert msgspec.json.decode(msgspec.json.encode(verification), type=type(verification)) == verification


def test_files_in_the_folder_are_checked_and_left_alone(tmp_path, target):
    path = export(tmp_path, target)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    verification = verify(MODEL, TABLE, targets=[target], folder=tmp_path)
    assert verification.passed and verification.checks[0].file == path.name
    assert f"the files in {tmp_path}" in str(verification)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


WRONG_MODELS = {
    "a coefficient off by 1e-9": with_bias_moved(1e-9),
    "a range that shows only in unfamiliar": with_column("n0", high=MODEL.network.columns[0].high + 1e-9),
    "a spelling that the table lacks": with_column(
        "colour", levels=(("blue", "Blue ", "BLUE"), ("NA",), ("red", "RED"))
    ),
    "a wrong label": model_of(
        replace(MODEL.network, target=replace(MODEL.network.target, labels=("class 0", "class 01", "class 02")))
    ),
    "another kind of model": random_model(1, neurons=4),
}


@pytest.mark.parametrize("fault", WRONG_MODELS)
def test_a_wrong_file_fails(tmp_path, target, fault):
    export(tmp_path, target, WRONG_MODELS[fault])
    check = first_check(tmp_path, target)
    assert check.status == "failed" and check.reason


@pytest.mark.parametrize("share", [0, 0.7])
def test_a_file_cut_short_fails(tmp_path, target, share):
    path = export(tmp_path, target)
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    assert first_check(tmp_path, target).status == "failed"


def test_half_of_the_c_files_fail(tmp_path):
    export(tmp_path, "c").unlink()
    assert first_check(tmp_path, "c").reason == "model.c is missing"


def test_nan_fails(tmp_path):
    path = export(tmp_path, "python")
    path.write_text(path.read_text() + "\ndef predict_proba(row): return dict.fromkeys(LABELS, float('nan'))\n")
    check = first_check(tmp_path, "python")
    assert (check.status, check.difference) == ("failed", float("inf"))
    assert "row 1 gives nan" in check.reason


def test_python_runs_without_installed_packages(tmp_path):
    path = export(tmp_path, "python")
    path.write_text(path.read_text() + "\nimport numpy\n")
    assert "No module named 'numpy'" in first_check(tmp_path, "python").reason


def test_somebody_elses_file_is_not_run(tmp_path):
    (tmp_path / "model.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "not written by gmdh-compile" in first_check(tmp_path, "python").reason
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("target", "precision"), [("c", "float32"), ("c", "fixed"), ("onnx", "float32")], indirect=["target"]
)
def test_narrow_precisions_report_their_error_and_fail_on_a_gross_one(tmp_path, target, precision):
    export(tmp_path, target, precision=precision)
    check = first_check(tmp_path, target)
    assert (check.status, check.precision) == ("passed", precision) and 1e-12 < check.difference < 0.002
    export(tmp_path, target, with_bias_moved(0.2), precision=precision)
    assert first_check(tmp_path, target).status == "failed"


def test_a_file_is_run_with_the_options_of_its_export(tmp_path):
    export(tmp_path, "sql", name="risk", dialect="duckdb", table="people", view="scored")
    (check,) = verify(MODEL, TABLE, targets=["sql"], options=ExportOptions(name="risk"), folder=tmp_path).checks
    assert (check.status, check.file, check.engine.split()[0]) == ("passed", "risk.sql", "DuckDB")


def test_a_precision_that_the_file_lacks_is_exported_as_well(tmp_path):
    export(tmp_path, "onnx")
    checks = verify(MODEL, TABLE, targets=["onnx"], options=ExportOptions(precision="float32"), folder=tmp_path).checks
    assert [(check.file, check.precision) for check in checks] == [("model.onnx", "float64"), (None, "float32")]


def test_an_absent_engine_is_not_checked(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    alone, among_others = verify(MODEL, TABLE, targets=["c"]), verify(MODEL, TABLE, targets=["c", "python"])
    assert [check.status for check in among_others.checks] == ["not checked", "passed"]
    assert among_others.passed and not alone.passed
    assert "c not checked: " in str(alone)


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(verification_module, "SAMPLE_ROWS", 50)
    table = table_of(random_rows(MODEL, 0, 20_000))
    verification = verify(MODEL, table, targets=["python"])
    assert "a seeded sample of 50 of the 20,000 rows" in str(verification)


def test_a_database_without_sql_is_refused():
    with pytest.raises(InputError, match="not among the chosen targets"):
        verify(MODEL, TABLE, targets=["python"], database_url="sqlite:///unused.db")
