import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gmdh_compile.compiler.evaluate import run
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.network.model import Evaluation, Holdout, Layer, LeftOut
from gmdh_compile.network.model_file import MAX_BYTES, read_model, serialise
from gmdh_compile.tables.coding import code_block
from tests.support.networks import random_model, random_rows

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=400)


def recorded(model):
    evaluation = Evaluation(Holdout(0.2, 0, (3,)), 25, {"rmse": 0.1}, {"rmse": 0.2}, False)
    training = replace(
        model.training,
        settings={"functions": ("quadratic", "log"), "folds": None, "robust": True, "fraction": 1.0},
        left_out=(LeftOut("id", "a row counter", True),),
        history=(Layer(10, 3, 0.5, None),),
        importances={"n0": 1.0},
        outlier_rows=(7,),
        evaluation=evaluation,
    )
    return replace(model, training=training)


MODELS = {
    "number": recorded(random_model(0, neurons=4)),
    "share": recorded(random_model(1, neurons=4, classes=3, link="share")),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.json"

    def load(content):
        path.write_bytes(content)
        return read_model(path)

    return load


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_model_comes_back_equal(load, model):
    assert load(serialise(model)) == model


@SEEDED
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_floats_come_back_bit_for_bit(load, value):
    model = MODELS["number"]
    changed = replace(model, network=replace(model.network, head=replace(model.network.head, biases=(value,))))
    assert load(serialise(changed)).network.head.biases[0].hex() == value.hex()


@pytest.mark.parametrize("labels", [(False, True), (0, 1), (0.0, 1.0), ("0", "1"), (1, 2**63)])
def test_labels_keep_their_type(load, labels):
    model = random_model(0, classes=2)
    model = replace(model, network=replace(model.network, target=ClassTarget("y", labels)))
    assert repr(load(serialise(model)).network.target.labels) == repr(labels)


def test_a_file_saved_again_by_a_windows_editor_loads(load):
    assert load(b"\xef\xbb\xbf" + serialise(MODELS["number"]).replace(b"\n", b"\r\n")) == MODELS["number"]


def test_a_model_that_could_not_be_loaded_is_not_saved():
    model = MODELS["number"]
    with pytest.raises(InputError, match="cannot be saved"):
        serialise(replace(model, network=replace(model.network, head=replace(model.network.head, biases=(np.nan,)))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "give the .json file"),
        (b"a,b\n1,2\n", "give the .json file"),
        (b'{"trees": []}', "give the .json file"),
        (b'{"format": "gmdh-compile", "version": 2, "model": {"new": 1}}', "version 2, and this reads 1; upgrade"),
        (b'{"format": "gmdh-compile", "version": 1}', "damaged"),
        (b'{"format": "\xff"}', "damaged"),
        (b'{"model": ' + b"[" * 100_000, "damaged"),
        (serialise(MODELS["number"])[:-50], "damaged"),
        (serialise(MODELS["number"]).replace(b'"low": 20.0', b'"low": -1e999'), "damaged"),
        (serialise(MODELS["number"]).replace(b'"low": 20.0', b'"low": NaN'), "damaged"),
    ],
    ids=range(10),
)
def test_other_files_are_refused(load, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(content)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_model(tmp_path / "absent.json")
    with pytest.raises(InputError, match="Is a directory"):
        read_model(tmp_path)


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        read_model(tmp_path / "huge.json")


def edited(model, path, value):
    document = place = json.loads(serialise(model))
    *parents, last = ["model", *path]
    for key in parents:
        place = place[key]
    place[last] = value
    return json.dumps(document).encode()


def feature(encoding, column, *params):
    return {"encoding": encoding, "column": column, "params": params}


@pytest.mark.parametrize(
    ("model", "path", "value", "message"),
    [
        ("number", "network columns", [], "has no columns"),
        ("number", "network columns 1 name", "n0", "two columns of one name"),
        ("number", "network columns 0 low", 1e300, "lower bound above"),
        ("number", "network columns 4 levels 1", ["blue"], "lists a category twice"),
        ("number", "network columns 4 levels 1", [" "], "blank category"),
        ("number", "network columns 5 levels 0", 9.0, "do not ascend"),
        ("number", "network target spread", 0.0, "spread"),
        ("share", "network target labels 0", 1, "different types"),
        ("share", "network target labels 0", "z", "not sorted"),
        ("share", "network target labels", ["a"], "fewer than two"),
        ("share", "network target labels", ["a", "b"], "must have 1 score"),
        ("number", "network features 0 encoding", "eval", "unknown encoding 'eval'"),
        ("number", "network features 0 column", -1, "column that does not exist"),
        ("number", "network features 0 column", 4, "wrong kind of column"),
        ("number", "network features 0", feature("lookup", 4, 1.0), "1 parameters instead of 5"),
        ("number", "network features 0", feature("level", 4, 5.0), "category that does not exist"),
        ("number", "network features 0", feature("squashed", 0, 1, 0, 2, 1, 1, 0), "pole inside"),
        ("number", "network neurons 0 function", "sin", "unknown function 'sin'"),
        ("number", "network neurons 0 inputs", [], "0 inputs instead of"),
        ("number", "network neurons 0 params", [1.0], "1 parameters instead of"),
        ("number", "network neurons 0 inputs 0", 15, "not before it"),
        ("number", "network neurons 0 bounds", [1, -1], "lower bound above"),
        ("number", "network head inputs 0", 999, "node that does not exist"),
        ("number", "network head weights 0", [1.0], "a weight for each input"),
        ("number", "network head link", "logistic", "link 'logistic'"),
        ("share", "network head bounds", [0, 1], "bounds in (0, 1]"),
        ("number", "training offered", ["n0"], "does not offer"),
        ("number", "training importances", {"other": 1.0}, "column that is not read"),
        ("number", "training evaluation holdout fraction", 1.0, "share outside"),
        ("number", "training outlier_rows", [-1], "row that cannot exist"),
        ("number", "training surprise", 1, "unknown field"),
    ],
)
def test_each_structural_fault_is_named(load, model, path, value, message):
    keys = [int(key) if key.isdigit() else key for key in path.split()]
    with pytest.raises(InputError, match=re.escape(message)):
        load(edited(MODELS[model], keys, value))


def paths(value, prefix=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*prefix, key)
        yield from paths(child, (*prefix, key))


PLACES = [(name, path) for name, model in MODELS.items() for path in paths(json.loads(serialise(model))["model"])]
WORDS = st.sampled_from(["", "gap", "level", "lookup", "linear1", "text", "number", "none", "n1", "a\nb"])
SCALARS = st.none() | st.booleans() | st.integers(-2, 30) | st.integers() | st.floats() | WORDS


def loads_and_runs_or_is_refused(load, content):
    try:
        model = load(content)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return
    with np.errstate(all="ignore"):
        program = lower(model.network)
        assert len(run(program, code_block(program.columns, random_rows(model, 0, 5))).values) == 5


@SEEDED
@given(st.sampled_from(PLACES), SCALARS | st.lists(SCALARS, max_size=2))
def test_a_changed_value_ends_in_a_model_or_our_error(load, place, value):
    loads_and_runs_or_is_refused(load, edited(MODELS[place[0]], place[1], value))


@SEEDED
@given(st.sampled_from(list(MODELS)), st.randoms(use_true_random=False), st.binary(max_size=3))
def test_changed_bytes_end_in_a_model_or_our_error(load, name, random, patch):
    content = serialise(MODELS[name])
    start = random.randrange(len(content))
    loads_and_runs_or_is_refused(load, content[:start] + patch + content[start + random.randrange(30) :])
