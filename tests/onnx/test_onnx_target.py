import json

import numpy as np
import onnx
import pytest
from hypothesis import example, given
from msgspec.structs import replace

from gmdh_compile.compiler.export import generate
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, NumberColumn, NumberTarget, NumericCategories
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.network.graph import Feature, Head, Network
from gmdh_compile.tables.table import Block
from gmdh_compile.verify.engines.onnx import feeds_for, open_session
from tests.support.names import named_model, named_models, quick
from tests.support.networks import model_of, neuron_of, predicted, random_model, random_rows

both_precisions = pytest.mark.parametrize("precision", ["float64", "float32"])


def session_of(model, **options):
    content = generate(model, "onnx", ExportOptions(**options))["model.onnx"]
    onnx.checker.check_model(content, full_check=True)
    return open_session(content)


def outputs_of(session, rows, single_input=False):
    return session.run(None, feeds_for(session, rows, single_input))


def signature(values):
    return [(value.name, value.type.removeprefix("tensor"), value.shape) for value in values]


def sum_of(columns, features, low=0.0, high=1.0):
    head = Head(tuple(range(len(features))), ((1.0,) * len(features),), (low,), "none", None)
    return model_of(Network(columns, NumberTarget("y", low, high, low, 1.0), features, (), head))


@pytest.mark.parametrize(("precision", "real"), [("float64", "(double)"), ("float32", "(float)")])
def test_inputs_outputs_and_metadata(precision, real):
    session = session_of(random_model(0, numbers=1, classes=3), precision=precision)
    types = {"n0": real, "colour": "(string)", "grade": real, "member": real}
    assert signature(session.get_inputs()) == [(name, kind, ["N"]) for name, kind in types.items()]
    assert signature(session.get_outputs()) == [
        ("prediction", "(string)", ["N"]),
        ("probabilities", real, ["N", 3]),
        ("unfamiliar", "(int64)", ["N"]),
    ]
    metadata = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    assert metadata == {"target": "kind", "columns": list(types), "classes": ["class 00", "class 01", "class 02"]}


@both_precisions
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_any_batch_size(classes, precision):
    model = random_model(classes, neurons=20, classes=classes, neuron=neuron_of(*FUNCTIONS))
    session = session_of(model, precision=precision)
    for n_rows in (0, 1, 2, 3000):
        rows = random_rows(model, n_rows, n_rows)
        outputs, expected = outputs_of(session, rows), predicted(model, rows)
        assert [len(output) for output in outputs] == [n_rows] * len(outputs)
        values = outputs[1] if classes else outputs[0][:, None]
        np.testing.assert_allclose(values, expected.values, atol=1e-12 if precision == "float64" else 1e-3, rtol=0)


def test_float32_holds_no_doubles():
    graph = onnx.load_from_string(
        generate(random_model(0), "onnx", ExportOptions(precision="float32"))["model.onnx"]
    ).graph
    assert {tensor.data_type for tensor in graph.initializer} == {onnx.TensorProto.FLOAT, onnx.TensorProto.INT64}


@pytest.mark.parametrize("single_input", [False, True])
def test_what_float32_cannot_resolve_stays_double(single_input):
    start = 1.7e9
    columns = (NumberColumn("time", start, start + 100), NumberColumn("x", 0, 1), NumericCategories("id", (1, 2**24)))
    features = (
        Feature("scaled", 0, (start, start, start + 100, start, 1.0)),
        Feature("scaled", 1, (0.0, 0.0, 1.0, 0.0, 1.0)),
        Feature("level", 2, (1.0,)),
    )
    session = session_of(sum_of(columns, features, 3e9, 3e9 + 102), precision="float32", single_input=single_input)
    types = [kind for _, kind, _ in signature(session.get_inputs())]
    assert types == (["(double)"] if single_input else ["(double)", "(float)", "(double)"])
    cells = {"time": start + np.array([3.0, 101.0]), "x": np.array([0.5, 0.25]), "id": 2**24 + np.array([0.0, 1.0])}
    prediction, unfamiliar = outputs_of(session, Block(0, 2, cells), single_input)
    assert (prediction.tolist(), unfamiliar.tolist()) == ([3e9 + 4.5, 3e9 + 100.25], [0, 2])


def test_numbers_beyond_float32_are_refused():
    model = sum_of((NumberColumn("mass", 0.0, 1e40),), (Feature("scaled", 0, (0.0, 0.0, 1e40, 0.0, 1e-40)),))
    with pytest.raises(InputError, match="float64"):
        session_of(model, precision="float32")


@pytest.mark.parametrize("count", [1, 2, 5, 8, 5000])
def test_numeric_categories_match_by_value(count):
    levels = np.arange(count) * 1.5 - 3
    feature = Feature("lookup", 0, (*map(float, range(count)), -1.0, -2.0))
    session = session_of(sum_of((NumericCategories("x", tuple(levels.tolist())),), (feature,)))
    prediction, _ = session.run(None, {"x": np.r_[levels, np.nan, np.inf, -np.inf, levels + 0.1]})
    assert prediction.tolist() == [*range(count), -1, *[-2] * (count + 2)]


@both_precisions
def test_a_single_input_gives_the_same_answers(precision):
    model = random_model(0, classes=3, categories=False)
    rows, session = random_rows(model, 0), session_of(model, precision=precision, single_input=True)
    assert [(name, shape) for name, _, shape in signature(session.get_inputs())] == [("input", ["N", 4])]
    separate = outputs_of(session_of(model, precision=precision), rows)
    assert [output.tolist() for output in outputs_of(session, rows, True)] == [output.tolist() for output in separate]
    assert outputs_of(session, random_rows(model, 0, 0), True)[1].shape == (0, 3)


def test_a_single_input_refuses_text_by_name():
    with pytest.raises(InputError, match="'colour' is text"):
        session_of(random_model(0), single_input=True)


@pytest.mark.parametrize("labels", [(False, True), (0, 1), (-0.5, 2.0), ("no", "yes")])
def test_labels_keep_their_type_and_a_tie_goes_to_the_first(labels):
    network = random_model(0, classes=2).network
    head = replace(network.head, inputs=(), weights=((),), biases=(0.0,))
    session = session_of(model_of(replace(network, target=ClassTarget("y", labels), head=head)))
    prediction, probabilities, _ = session.run(None, {"n0": np.zeros(2)})
    assert (repr(prediction.tolist()), probabilities.tolist()) == (repr([labels[0]] * 2), [[0.5, 0.5]] * 2)


def test_an_output_gives_way_to_a_column_of_its_name():
    session = session_of(named_model(["prediction", "prediction_", "unfamiliar", *"abcd"], "wxyz", "pq"))
    assert [value.name for value in session.get_inputs()][:3] == ["prediction", "prediction_", "unfamiliar"]
    assert [value.name for value in session.get_outputs()] == ["prediction__", "probabilities", "unfamiliar_"]


@pytest.mark.parametrize("name", ["", "a\0b"])
def test_a_name_that_onnx_cannot_hold_is_refused(name):
    with pytest.raises(InputError, match="rename the column"):
        session_of(named_model([name, *"abcdef"], "wxyz", "pq"))


@quick(60)
@given(named_models)
@example(named_model("abcdefg", ["a", "a\0", "a\0b", "\0"], ["p\0", "p\0q"]))
def test_names_are_data(model):
    rows, labels = random_rows(model, 0, 30), model.network.target.labels
    session, expected = session_of(model), predicted(model, rows)
    prediction, probabilities, unfamiliar = session.run(None, feeds_for(session, rows, False))
    assert [value.name for value in session.get_inputs()] == list(rows.cells)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == list(labels)
    assert (prediction.tolist(), unfamiliar.tolist()) == (
        [labels[k] for k in expected.classes],
        expected.unfamiliar.tolist(),
    )
    np.testing.assert_allclose(probabilities, expected.values, atol=1e-12, rtol=0)
