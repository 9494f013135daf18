"""Collect the nodes and constants of an ONNX graph under names that cannot collide with the user's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from gmdh_compile.errors import InputError


class Graph:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._taken = set(reserved)
        self._known: dict[object, str] = {}

    def name(self, wanted: str) -> str:
        """The wanted name, with underscores added until it is free."""
        while wanted in self._taken:
            wanted += "_"
        self._taken.add(wanted)
        return wanted

    def constant(self, values: Any, dtype: type = np.int64) -> str:
        try:
            with np.errstate(over="raise"):
                tensor = numpy_helper.from_array(np.array(values, dtype))
        except FloatingPointError:
            raise InputError("this model holds numbers too large for float32: export it in float64") from None
        key = tensor.SerializeToString()
        if key not in self._known:
            self._known[key] = tensor.name = self.name(f"c{len(self.constants)}")
            self.constants.append(tensor)
        return self._known[key]

    def op(self, op_type: str, /, *inputs: str, **attributes: Any) -> str:
        """The operation's one output. Asking twice for the same one adds a single node."""
        key = op_type, inputs, repr(attributes)
        if key not in self._known:
            self._known[key] = self.name(f"t{len(self.nodes)}")
            self.nodes.append(helper.make_node(op_type, inputs, [self._known[key]], **attributes))
        return self._known[key]

    def cast(self, value: str, dtype: type) -> str:
        return self.op("Cast", value, to=_element_type(dtype))

    def add_input(self, name: str, dtype: type, row_shape: list[int], description: str) -> None:
        self.inputs.append(helper.make_tensor_value_info(name, _element_type(dtype), ["N", *row_shape], description))

    def add_output(self, wanted: str, value: str, dtype: type, row_shape: list[int], description: str) -> None:
        """An output cannot share its name with an input, so it gives way to a column of that name."""
        name = self.name(wanted)
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, _element_type(dtype), ["N", *row_shape], description))


def _element_type(dtype: type) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
