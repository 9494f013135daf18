"""The engine runs the files that it is given, so a wrong file shows."""

import pytest

from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.verify.verification import verify
from tests.c.building import export
from tests.support.engines import need_program
from tests.support.networks import random_model, random_rows, table_of

MODEL = random_model(0, classes=3)


def check_of(folder=None, **options):
    table = table_of(random_rows(MODEL, 0, 100))
    return verify(MODEL, table, targets=["c"], options=ExportOptions(**options), folder=folder).checks[0]


@pytest.mark.parametrize(
    ("precision", "file", "old", "new", "reason"),
    [
        ("float64", "model.h", "model_input_n0 0", "model_input_n0 1", "rows disagree"),
        ("float64", "model.h", "model_n_outputs 3", "model_n_outputs 2", "number of outputs"),
        ("fixed", "model.h", "model_scale_n1 1", "model_scale_n1 2", "rows disagree"),
        ("fixed", "model.h", "model_output_scale 1", "model_output_scale 2", "rows disagree"),
        ("float32", "model.h", "#define model_missing", "#define model_offset_n1 1\n#define model_missing", "disagree"),
        ("float64", "model.c", '{"RED"', '{"REX"', "rows disagree"),
        ("float64", "model.c", '"class 01"', '"class 1"', "another label"),
        ("float64", "model.c", '"colour"', '"color"', "does not list the model's columns"),
        ("float64", "model.c", "out[k] > out[best]", "out[k] < out[best]", "another label"),
        ("float64", "model.c", "return unfamiliar;", "return 0;", "batch form give different answers"),
        ("float64", "model.c", "return unfamiliar;", "return nothing;", "nothing"),
        ("float64", "model.c", "return unfamiliar;", "__builtin_trap();", "ended with status"),
    ],
)
def test_a_wrong_file_fails(precision, file, old, new, reason, tmp_path):
    need_program("cc")
    export(MODEL, tmp_path, precision=precision)
    text = (tmp_path / file).read_text()
    assert old in text
    (tmp_path / file).write_text(text.replace(old, new))
    check = check_of(tmp_path)
    assert check.status == "failed"
    assert reason in check.reason


def test_it_uses_the_compiler_that_cc_names(monkeypatch):
    monkeypatch.setenv("CC", f"{need_program('clang')} -std=c99")
    check = check_of(name="pump", self_test=True)
    assert check.status == "passed"
    assert "clang" in check.engine.lower()


@pytest.mark.parametrize(("variable", "reason"), [("CC", "which CC names"), ("PATH", "install gcc or clang")])
def test_an_absent_compiler_is_not_checked(variable, reason, monkeypatch, tmp_path):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv(variable, str(tmp_path / "nothing"))
    check = check_of()
    assert check.status == "not checked"
    assert reason in check.reason
