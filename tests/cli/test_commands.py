import csv
import io
import json
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
import typer

from gmdh_compile import __version__
from gmdh_compile.cli.commands import app
from gmdh_compile.cli.options import MethodOptions
from gmdh_compile.network.model_file import read_model
from gmdh_compile.training.classic import Classic
from gmdh_compile.training.classic.families import FAMILIES
from gmdh_compile.training.classic.method import CONNECTIONS, CONTROL_ROWS
from gmdh_compile.training.pnn import PNN
from gmdh_compile.training.residual import Residual
from gmdh_compile.training.residual.method import LOSSES
from gmdh_compile.training.splits import held_out
from tests.support.engines import need_module

FIT = "fit houses.csv --target price -o new.json"
CLASSIC = f"{FIT} --method classic --max-layers 2"
COMMANDS = typer.main.get_command(app).commands


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_version(cli):
    assert cli("--version") == (0, f"gmdh-compile {__version__}\n", "")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(cli, name):
    command = COMMANDS[name]
    assert f"gmdh-compile {name} " in cli(f"{name} --help").out.partition("Examples:")[2]
    for example in command.epilog.splitlines()[1:]:
        command.make_context(name, example.split()[2:])


def test_the_manual_names_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    options = [param for command in COMMANDS.values() for param in command.params if param.opts[0].startswith("-")]
    assert [option.opts for option in options if not any(flag in manual for flag in option.opts)] == []


def test_every_setting_of_every_trainer_is_an_option():
    settings = {field.name for trainer in (Residual, Classic, PNN) for field in fields(trainer)}
    assert settings == {field.name for field in fields(MethodOptions)}


def test_the_choices_in_the_help_are_the_trainers_own():
    hints = get_type_hints(MethodOptions)
    for name, choices in {"loss": LOSSES, "connections": CONNECTIONS, "control_rows": CONTROL_ROWS}.items():
        assert get_args(get_args(hints[name])[0]) == tuple(choices)
    (functions,) = (param for param in COMMANDS["fit"].params if param.name == "functions")
    assert [family for family in FAMILIES if family not in functions.help] == []


def test_build_writes_verifies_and_reports(cli, compiler):
    result = cli("build houses.csv --target price --max-neurons 8 -o out")
    assert result.code == 0
    names = {"model.json", "model.h", "model.c", "model.py", "model.sql", "model.onnx", "report.html"}
    assert {path.name for path in Path("out").iterdir()} == names
    assert "by the residual method" in result.out
    assert "fitted on 400 rows. The other 20% were held out" in result.out
    assert re.search(r"On 100 held-out rows +this model +linear baseline", result.out)
    assert len(re.findall(r"model\.\w+ .* passed", result.out)) == 4
    assert "'id'" in result.err
    assert "\x1b" not in result.out + result.err


def test_build_takes_a_name_and_a_precision_that_onnx_lacks(cli, compiler):
    result = cli("build houses.csv -t price --max-neurons 4 --name pump --precision fixed --json -o out")
    document = json.loads(result.out)
    assert (result.code, document["passed"]) == (0, True)
    assert "out/pump.json" in document["files"]
    checks = {(check["file"], check["precision"]) for check in document["verification"]["checks"]}
    assert {("pump.c", "fixed"), ("pump.onnx", "float64")} <= checks
    assert "pump.c" in cli("verify out/pump.json houses.csv --to c").out


def test_the_stated_error_is_that_of_predict_on_the_held_out_rows(cli):
    document = json.loads(cli(f"{CLASSIC} --json --holdout 0.4 --seed 3 --weight w").out)
    rows = rows_of(cli("predict new.json houses.csv --keep price --keep w").out)
    price, weight, prediction = np.array([[row["price"], row["w"], row["prediction"]] for row in rows], float).T
    held = held_out(np.arange(500), read_model(Path("new.json")).training.evaluation.holdout)
    rmse = np.sqrt(np.average((price - prediction)[held] ** 2, weights=weight[held]))
    assert (document["fitted_rows"], document["held_out"]["rows"]) == (300, 200)
    assert document["held_out"]["metrics"]["rmse"] == pytest.approx(rmse, rel=1e-12)


@pytest.mark.parametrize(
    ("option", "sentence"),
    [
        ("--all-rows", "fitted on all 500 rows. Its error was measured on a trial fit, with 20% of them held out."),
        ("--holdout 0", "fitted on all 500 rows. None were held out, so its error is not measured."),
    ],
)
def test_fit_says_which_rows_it_used(cli, option, sentence):
    assert sentence in cli(f"{CLASSIC} {option}").out


def test_the_same_command_gives_the_same_bytes_on_any_number_of_threads(cli):
    cli(f"{CLASSIC} --jobs 1")
    first = Path("new.json").read_bytes()
    cli(f"{CLASSIC} --jobs 3")
    assert Path("new.json").read_bytes() == first


def test_options_reach_the_trainer(cli):
    options = "--functions linear,product --functions log --folds 3 --neurons-per-layer 4 --ignore w --ignore zone"
    document = json.loads(cli(f"{CLASSIC} {options} --json").out)
    assert document["settings"]["functions"] == ["linear", "product", "log"]
    assert (document["settings"]["folds"], document["settings"]["neurons_per_layer"]) == (3, 4)
    assert document["columns"] == ["area", "age"]


def test_a_control_file_is_used(cli):
    header, *lines = Path("houses.csv").read_text().splitlines()
    Path("control.csv").write_text("\n".join([header, *(f"{line.rpartition(',')[0]},-1000" for line in lines)]))
    usual = json.loads(cli(f"{CLASSIC} --control houses.csv --json").out)["history"][0]["control_error"]
    shifted = json.loads(cli(f"{CLASSIC} --control control.csv --json").out)["history"]
    assert all(layer["control_error"] > 10 * usual for layer in shifted)


def test_build_on_a_cluster_measures_what_one_machine_does(cli):
    local = json.loads(cli(f"{CLASSIC} --json").out)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with need_module("distributed").LocalCluster(n_workers=1, **settings) as cluster:
        options = f"--method classic --max-layers 2 --scheduler {cluster.scheduler_address} --json"
        result = cli(f"build houses.csv --target price {options} -o out")
    assert result.code == 0, result.err
    assert json.loads(result.out)["held_out"]["metrics"] == pytest.approx(local["held_out"]["metrics"], rel=1e-9)
    assert "The charts use 100 held-out rows" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_robust_fit_lists_its_outliers(cli):
    x = np.random.default_rng(0).uniform(1, 5, (60, 2))
    y = x[:, 0] * x[:, 1] + np.random.default_rng(1).uniform(-0.01, 0.01, 60)
    y[[4, 30]] += 100
    np.savetxt("assay.csv", np.column_stack([x, y]), delimiter=",", header="a,b,y", comments="")
    result = cli("fit assay.csv --target y --method pnn --robust --max-power 2 -o new.json")
    assert "outliers, counting data rows from 1: 5, 31." in result.out


def test_reading_options_are_obeyed(cli):
    text = Path("houses.csv").read_text().replace(",", "|").replace(".", ",")
    Path("odd.csv").write_text(f"Houses|of|the|year|so|far\n{text}", encoding="utf-16-le")
    options = "--delimiter | --decimal , --header-row 2 --encoding utf-16-le"
    assert cli(f"predict model.json odd.csv {options}").out == cli("predict model.json houses.csv").out != ""


def test_show(cli):
    exact, rounded = cli("show model.json").out, cli("show model.json --digits 3").out
    assert "N(1) = " in exact
    assert re.search(r"\.\d{12}", exact) and not re.search(r"\.\d{12}", rounded)
    assert "\\begin{" in cli("show model.json --latex").out
    assert json.loads(cli("show model.json --json").out)["equations"].strip() == exact.strip()
    heading, *layers = cli("show model.json --history").out.splitlines()
    assert heading.split()[:2] == ["Layer", "Candidates"]
    assert len(layers) == len(read_model(Path("model.json")).training.history)


def test_predict_keeps_identifiers_unless_told_otherwise(cli):
    printed = cli("predict model.json houses.csv").out
    assert list(rows_of(printed)[0]) == ["id", "prediction", "unfamiliar"]
    assert list(rows_of(cli("predict model.json houses.csv --no-keep").out)[0]) == ["prediction", "unfamiliar"]
    assert json.loads(cli("predict model.json houses.csv -o out/p.csv --json").out)["files"] == ["out/p.csv"]
    assert Path("out/p.csv").read_bytes().decode() == printed


def test_export_writes_only_the_chosen_targets(cli):
    result = cli("export model.json --to sql --to python --table homes --view worth --name house -o out --json")
    assert json.loads(result.out) == {"files": ["out/house.py", "out/house.sql"]}
    assert re.search(r'CREATE .*VIEW .*"worth"', Path("out/house.sql").read_text())


@pytest.mark.parametrize(("folder", "option"), [(".", ""), ("out", "--dir out")])
def test_verify_checks_the_files_that_are_there(cli, folder, option):
    verify = f"verify model.json houses.csv --to python {option}"
    cli(f"export model.json --to python -o {folder}")
    assert cli(verify).code == 0
    script = Path(folder, "model.py")
    script.write_text(script.read_text().replace("west", "east"))
    result = cli(verify)
    assert (result.code, "failed" in result.out) == (1, True)


def test_verify_leaves_another_models_files_alone(cli):
    cli("export model.json --to python -o .")
    cli(CLASSIC)
    result = cli("verify new.json houses.csv --to python --json")
    assert (result.code, json.loads(result.out)["verification"]["checks"][0]["file"]) == (0, None)
