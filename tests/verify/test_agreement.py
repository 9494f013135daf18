"""All targets give `predict`'s answers, on their real engines."""

import pytest
from hypothesis import given
from msgspec.structs import replace

from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.network.functions import FUNCTIONS
from gmdh_compile.verify.verification import verify
from tests.support.engines import need_program
from tests.support.names import named_models, quick
from tests.support.networks import neuron_of, random_model, random_rows, table_of


@pytest.fixture(autouse=True, scope="module")
def compiler():
    need_program("cc")


def assert_all_agree(model, **arguments):
    verification = verify(model, table_of(random_rows(model, 0, 100)), **arguments)
    assert {check.status for check in verification.checks} == {"passed"}, verification


@pytest.mark.parametrize(
    ("seed", "classes", "link"),
    [(0, 0, "none"), (1, 0, "none"), (2, 2, "logistic"), (3, 5, "logistic"), (4, 2, "share"), (5, 3, "share")],
)
def test_networks_of_every_function(seed, classes, link):
    model = random_model(seed, neurons=2 * len(FUNCTIONS), classes=classes, link=link, neuron=neuron_of(*FUNCTIONS))
    assert {neuron.function for neuron in model.network.neurons} == set(FUNCTIONS)
    assert_all_agree(model)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_network_of_the_default_size(precision):
    assert_all_agree(random_model(6, neurons=128, numbers=9), options=ExportOptions(precision=precision))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_constant_model_whose_classes_tie(classes):
    model = random_model(0, classes=classes)
    scores = len(model.network.head.biases)
    head = replace(model.network.head, inputs=(), weights=((),) * scores, biases=(0.0 if classes else 50.0,) * scores)
    # Left as a hand-edited file might be, with neurons and columns that nothing reads.
    assert_all_agree(replace(model, network=replace(model.network, head=head)))


@quick(15)
@given(named_models)
def test_names_are_data(model):
    verification = verify(model, table_of(random_rows(model, 0, 20)))
    for check in verification.checks:
        # SQL engines ignore the case of names, so a dialect may refuse two that differ only in that.
        assert check.status == "passed" or (check.target, check.status) == ("sql", "not checked"), verification
