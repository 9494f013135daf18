import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmdh_compile.compiler.export import SUFFIXES, generate
from gmdh_compile.compiler.options import TARGETS, ExportOptions, options_by_target
from gmdh_compile.compiler.rendering import options_marker, read_options_marker
from gmdh_compile.errors import InputError
from tests.support.names import NAMES, quick
from tests.support.networks import random_model


@pytest.mark.parametrize("name", ["", "../x", "a b", "a-b", "2nd", "_a", "a__b", "a_", "é", "a\n", "x" * 65])
def test_a_name_must_suit_files_and_c(name):
    with pytest.raises(InputError, match="file name and a C prefix"):
        ExportOptions(name=name)


@pytest.mark.parametrize("name", ["class", "math", "random", "stdint"])
def test_a_name_may_not_hide_a_standard_one(name):
    with pytest.raises(InputError, match="already means something"):
        ExportOptions(name=name)


@pytest.mark.parametrize(("option", "choice"), [("precision", "float32"), ("dialect", "postgres")])
def test_a_wrong_choice_lists_the_right_ones(option, choice):
    with pytest.raises(InputError, match=choice):
        ExportOptions(**{option: "other"})


def test_keep_takes_a_list_or_one_name():
    assert ExportOptions(keep=["id"]).keep == ExportOptions(keep="id").keep == ("id",)


@pytest.mark.parametrize(("target", "precision"), [("python", "float32"), ("sql", "float32"), ("onnx", "fixed")])
def test_a_precision_that_the_target_lacks_is_refused(target, precision):
    with pytest.raises(InputError, match=f"{precision} is only for c.*not for {target}"):
        generate(random_model(0), target, ExportOptions(precision=precision))


def test_among_several_targets_a_precision_goes_to_those_that_have_it():
    chosen = options_by_target(TARGETS, ExportOptions(precision="float32"))
    assert [options.precision for options in chosen.values()] == ["float32", "float64", "float64", "float32"]


@quick(100)
@given(NAMES, st.lists(NAMES, max_size=3))
def test_the_marker_is_one_harmless_line_that_reads_back(table, keep):
    options = ExportOptions(table=table, keep=keep)
    marker = options_marker(options)
    assert marker.isprintable() and not any(text in marker for text in ("*/", "/*", "??", "${"))
    assert read_options_marker(f"/* first line\n * {marker}\n */".encode()) == options


@pytest.mark.parametrize("target", TARGETS)
def test_every_export_records_its_options_and_repeats_exactly(target):
    options = ExportOptions(name="risk_v2", dialect="duckdb", table="people")
    files = generate(random_model(0), target, options)
    assert sorted(files) == sorted(f"risk_v2{suffix}" for suffix in SUFFIXES[target])
    assert read_options_marker(files[f"risk_v2{SUFFIXES[target][0]}"]) == options
    assert generate(random_model(0), target, options) == files
