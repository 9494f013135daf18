import csv
import shutil
from collections import namedtuple

import numpy as np
import pytest

from gmdh_compile.cli import run
from tests.support.engines import need_program

Result = namedtuple("Result", "code out err")


def write_houses(path, rows=500):
    rng = np.random.default_rng(0)
    area, age = rng.uniform(30, 200, rows).round(1), rng.uniform(0, 80, rows).round(1)
    zone, weight = rng.choice(["north", "south", "west"], rows), rng.uniform(0.5, 2, rows).round(2)
    price = area * (3 - age / 40) + 40 * (zone == "west") + rng.normal(0, 3, rows)
    with path.open("w", newline="") as file:
        columns = [f"H{k:04}" for k in range(rows)], area, age, zone, weight, price.round(2)
        csv.writer(file).writerows([["id", "area", "age", "zone", "w", "price"], *zip(*columns, strict=True)])


@pytest.fixture(scope="session")
def fitted_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    write_houses(folder / "houses.csv")
    options = ["--target", "price", "--method", "classic", "--max-layers", "3", "--connections", "any"]
    assert run(["fit", str(folder / "houses.csv"), *options, "-o", str(folder / "model.json")]) == 0
    return folder


@pytest.fixture
def cli(fitted_folder, tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in a folder that holds houses.csv and its model.json."""
    shutil.copytree(fitted_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def cli(line, *more):
        capfd.readouterr()
        return Result(run([*line.split(), *more]), *capfd.readouterr())

    return cli


@pytest.fixture
def files(tmp_path):
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.fixture
def compiler():
    return need_program("cc")
