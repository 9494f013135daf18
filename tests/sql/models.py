"""Models that several tests use."""

from gmdh_compile.network.graph import Neuron
from tests.support.networks import random_model


def deep_model(layers, **shape):
    """Each neuron reads the two before it, so a planner that pastes one into the next never finishes."""

    def neuron(rng, nodes):
        return Neuron("quadratic2", (nodes - 1, nodes - 2), tuple(rng.normal(0, 0.3, 6).tolist()), (-1.0, 1.0))

    return random_model(0, neurons=layers, neuron=neuron, **shape)
