"""Model files saved by earlier code must go on loading, and predicting what they did. Never regenerate them.

Each was made from synthetic rows. Beside it is a table of inputs, followed by what `predict` wrote for them.
"""

import csv
import io
from pathlib import Path

import pytest

from gmdh_compile.cli import run
from gmdh_compile.network.encodings import ENCODINGS, LOOKUP
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.model_file import read_model

SAMPLES = sorted((Path(__file__).parents[1] / "model_samples").glob("v*/*.json"))


def matches(found, stored):
    try:
        return float(found) == pytest.approx(float(stored), rel=1e-11, abs=1e-12)
    except ValueError:
        return found == stored


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_model_predicts_what_it_did(sample, capfd):
    table = sample.with_suffix(".csv")
    assert run(["predict", str(sample), str(table), "--no-keep"]) == 0
    predicted = list(csv.DictReader(io.StringIO(capfd.readouterr().out)))
    stored = list(csv.DictReader(io.StringIO(table.read_text(encoding="utf-8"))))
    assert len(stored) >= 10
    for found, expected in zip(predicted, stored, strict=True):
        assert "prediction" in found
        assert all(matches(cell, expected[name]) for name, cell in found.items()), (found, expected)


def test_the_samples_cover_the_format():
    models = list(map(read_model, SAMPLES))
    networks = [model.network for model in models]
    assert {model.training.method for model in models} == {"residual", "classic", "pnn"}
    assert {feature.encoding for network in networks for feature in network.features} == {*ENCODINGS, LOOKUP}
    assert {neuron.function for network in networks for neuron in network.neurons} == set(FUNCTIONS)
    assert {network.head.link for network in networks} == {"none", "logistic", "share"}
    assert len({type(column) for network in networks for column in network.columns}) == 3
