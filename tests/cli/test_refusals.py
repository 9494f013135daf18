"""Bad input gets one line and exit 2, and changes no file."""

import os
from pathlib import Path

import pytest

from gmdh_compile.errors import InputError

FIT = "fit houses.csv --target price -o model.json"
BUILD = "build houses.csv --target price --method classic --max-layers 1 -o ."


def refused(cli, files, line, *more):
    before = files()
    result = cli(line, *more)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1), result.err
    assert files() == before
    return result.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv --target price -o model.json", "absent.csv"),
        ("fit houses.csv --target prise -o model.json", "'price'"),
        (f"{FIT} --ignore aera", "'area'"),
        ("fit constant.csv --target y -o model.json", "'y'"),
        ("build empty.csv --target y -o .", "'y'"),
        ("fit houses.csv -o model.json", "--target"),
        (f"{FIT} --max-nuerons 3", "--max-neurons"),
        (f"{FIT} --method forest", "'residual', 'classic', 'pnn'"),
        (f"{FIT} --max-neurons -1", "-1"),
        (f"{FIT} --holdout 20", "from 0 to 0.9"),
        (f"{FIT} --holdout nan", "from 0 to 0.9"),
        (f"{FIT} --holdout 0 --all-rows", "--all-rows"),
        (f"{FIT} --jobs 0", "--jobs"),
        (f"{FIT} --robust", "--robust cannot be used with --method residual"),
        (f"{FIT} --control houses.csv", "--control cannot be used with --method residual"),
        (f"{FIT} --method classic --max-neurons 0", "--max-neurons cannot be used with --method classic"),
        (f"{FIT} --method pnn --loss robust", "--loss cannot be used with --method pnn"),
        (f"{FIT} --method classic --folds 3 --control-fraction 0.3", "--control-fraction has no effect"),
        (f"{FIT} --method classic --max-layers 0", "--max-layers must"),
        (f"{FIT} --method classic --functions sine", "'sine'"),
        (f"{BUILD} --name 2fast", "'2fast'"),
        (f"{BUILD} --keep idd", "did you mean 'id'"),
        ("show damaged.json", "not a usable model file"),
        ("show absent.json", "absent.json"),
        ("show model.json --history --latex", "not to --history"),
        ("predict houses.csv model.json", "not a usable model file"),
        ("predict model.json constant.csv -o old.csv", "'area'"),
        ("predict model.json stray.csv -o old.csv", "'lots'"),
        ("predict model.json houses.csv --json", "-o FILE"),
        ("predict model.json houses.csv --keep id --no-keep", "not both"),
        ("export damaged.json --to c -o .", "not a usable model file"),
        ("export model.json --to c --dialect duckdb -o .", "--dialect applies only to --to sql"),
        ("export model.json --to sql --self-test -o .", "--self-test applies only to --to c"),
        ("export model.json --to onnx --precision fixed -o .", "only for c"),
        ("export model.json --single-input -o .", "'zone'"),
        ("export model.json --to c -o old.csv", "old.csv' is not a folder"),
        ("verify model.json houses.csv --to c --db sqlite:///x.db", "--db applies only to --to sql"),
        ("verify model.json houses.csv --dir absent", "no generated files"),
        ("report damaged.json houses.csv -o old.csv", "not a usable model file"),
        ("report model.json houses.csv -o .", "it is a folder"),
        ("fit houses.csv --target price -o -", "standard output"),
    ],
)
def test_bad_input(cli, files, line, message):
    Path("old.csv").write_text("earlier output")
    Path("constant.csv").write_text("x,y\n" + "".join(f"{k * k % 17},5\n" for k in range(60)))
    Path("empty.csv").write_text("x,y\n" + "".join(f"{k * k % 17},\n" for k in range(60)))
    Path("damaged.json").write_bytes(Path("model.json").read_bytes()[:900])
    Path("stray.csv").write_text(Path("houses.csv").read_text() + "H9,lots,1,west,1,1\n")
    assert message in refused(cli, files, line)


@pytest.mark.parametrize(
    "line",
    [
        "fit houses.csv --target price -o houses.csv",
        "fit houses.csv --target price -o soft",
        "fit soft --target price -o hard",
        "fit houses.csv --target price -o absent/../houses.csv",
        "fit houses.csv --target price --method classic --control parts/one.csv -o parts/one.csv",
        "build houses.csv --target price -o linked",
        "predict model.json houses.csv -o model.json",
        "predict model.json parts -o parts/one.csv",
        "report model.json houses.csv -o hard",
        "export model.json --to c -o linked",
    ],
)
def test_no_input_is_overwritten(cli, files, line):
    for folder in ("parts", "linked"):
        Path(folder).mkdir()
    Path("parts/one.csv").write_bytes(Path("houses.csv").read_bytes())
    os.link("houses.csv", "hard")
    for link, target in {
        "soft": "houses.csv",
        "linked/model.sql": "../hard",
        "linked/model.c": "../model.json",
    }.items():
        Path(link).symlink_to(target)
    assert "is also an input" in refused(cli, files, line)


def test_a_failed_export_leaves_the_earlier_set(cli, files, monkeypatch):
    def refuse(model, options):
        raise InputError("ONNX cannot hold this")

    cli("export model.json -o .")
    monkeypatch.setattr("gmdh_compile.compiler.targets.onnx.generate", refuse)
    assert "ONNX cannot hold this" in refused(cli, files, BUILD)


def test_verify_refuses_an_option_that_the_files_were_not_exported_with(cli, files):
    cli("export model.json --to sql --table homes -o .")
    assert cli("verify model.json houses.csv --to sql --table homes").code == 0
    assert "without this --table" in refused(cli, files, "verify model.json houses.csv --to sql --table flats")


def test_users_text_is_neither_markup_nor_escapes(cli, files):
    message = refused(cli, files, "show model.json", "[red]a[/b]\x1b[2J\n")
    assert r"[red]a[/b]\x1b[2J" in message
    assert "\x1b" not in message


def test_a_misplaced_password_is_not_echoed(cli, files):
    assert "secret" not in refused(cli, files, "verify model.json houses.csv postgresql://me:secret@localhost/db")
