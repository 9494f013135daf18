"""The example clients, on the current runtime, on the oldest one that the docs name, and on onnxruntime-web."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.verify.edge_rows import with_edge_rows
from tests.support.engines import absent, need_program
from tests.support.networks import dicts_of, neuron_of, predicted, random_model, random_rows

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "onnx"


def output_of(*command):
    process = subprocess.run(command, capture_output=True, text=True, cwd=EXAMPLES)
    assert process.returncode == 0, process.stderr[-2000:]
    return process.stdout


def oldest_python():
    return os.environ.get("OLDEST_ONNXRUNTIME_PYTHON") or absent("the oldest onnxruntime (OLDEST_ONNXRUNTIME_PYTHON)")


@pytest.fixture(scope="module", params=["current", "oldest", "web"])
def client(request):
    if request.param != "web":
        return sys.executable if request.param == "current" else oldest_python(), "client.py"
    node = need_program("node")
    if subprocess.run([node, "-e", "require.resolve('onnxruntime-web')"], capture_output=True, cwd=EXAMPLES).returncode:
        absent("onnxruntime-web (in examples/onnx or on NODE_PATH)")
    return node, "client.js"


def test_the_oldest_runtime_is_the_one_that_the_docs_name():
    version = output_of(oldest_python(), "-c", "import onnxruntime; print(onnxruntime.__version__)")
    named = re.search(r"ONNX Runtime (\d+\.\d+) or later", (ROOT / "docs" / "onnx.md").read_text(encoding="utf-8"))
    assert version.startswith(f"{named[1]}.")


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-12), ("float32", 1e-3)])
@pytest.mark.parametrize("classes", [0, 3])
def test_clients_agree_with_predict(client, classes, precision, tolerance, tmp_path):
    model = random_model(5, neurons=32, classes=classes, categories=bool(classes), neuron=neuron_of(*FUNCTIONS))
    rows = random_rows(model, 0, 50)
    if precision == "float64":
        rows = with_edge_rows(model.network.columns, rows)
    (tmp_path / "model.onnx").write_bytes(generate(model, "onnx", ExportOptions(precision=precision))["model.onnx"])
    (tmp_path / "rows.json").write_text(json.dumps(dicts_of(rows)).replace("NaN", "null").replace("Infinity", "1e999"))
    answers = list(map(json.loads, output_of(*client, tmp_path / "model.onnx", tmp_path / "rows.json").splitlines()))
    expected = predicted(model, rows)
    values = [answer["probabilities"] if classes else [answer["prediction"]] for answer in answers]
    np.testing.assert_allclose(values, expected.values, atol=tolerance, rtol=0)
    assert [answer["unfamiliar"] for answer in answers] == expected.unfamiliar.tolist()
    if classes:
        assert [answer["prediction"] for answer in answers] == [f"class {k:02}" for k in expected.classes]


def test_clients_take_no_rows(client, tmp_path):
    (tmp_path / "model.onnx").write_bytes(generate(random_model(0, classes=3), "onnx", ExportOptions())["model.onnx"])
    (tmp_path / "rows.json").write_text("[]")
    assert output_of(*client, tmp_path / "model.onnx", tmp_path / "rows.json") == ""
