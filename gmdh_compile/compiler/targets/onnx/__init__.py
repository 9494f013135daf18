"""An ONNX model of standard operators, from raw columns to the answer."""

import json

import numpy as np
from onnx import helper

from gmdh_compile import __version__
from gmdh_compile.compiler.lowering import lower
from gmdh_compile.compiler.offsets import offset_for, offsets, shifted
from gmdh_compile.compiler.options import ExportOptions
from gmdh_compile.compiler.program import Program
from gmdh_compile.compiler.rendering import describe, describe_column, options_marker
from gmdh_compile.compiler.targets.onnx.graph import Graph
from gmdh_compile.compiler.targets.onnx.inputs import MATRIX_NAME, input_per_column, single_input
from gmdh_compile.compiler.targets.onnx.steps import Slots
from gmdh_compile.errors import InputError
from gmdh_compile.network.columns import ClassTarget, NumberTarget, TextCategories
from gmdh_compile.network.model import Model

# The oldest that will do, for the widest choice of runtimes. Only text columns need more: RegexFullMatch finds blanks.
NUMBER_OPSETS = {"": 13}
TEXT_OPSETS = {"": 20, "ai.onnx.ml": 2}
LABEL_TYPES: dict[type, type] = {str: object, bool: np.bool_, int: np.int64, float: np.float64}


def generate(model: Model, options: ExportOptions) -> dict[str, bytes]:
    network = model.network
    columns, target = network.columns, network.target
    real = np.float32 if options.precision == "float32" else np.float64
    by = offsets(network) if real is np.float32 else (0.0,) * len(columns)
    answer_offset = (
        offset_for(target.low, target.high) if real is np.float32 and isinstance(target, NumberTarget) else 0
    )
    program = lower(shifted(network, by, answer_offset))

    graph = Graph([MATRIX_NAME] if options.single_input else [column.name for column in columns])
    read_inputs = single_input if options.single_input else input_per_column
    slots = Slots(graph, program, read_inputs(graph, columns, by, real), real)
    _add_outputs(graph, program, slots, real, answer_offset)

    opsets = TEXT_OPSETS if any(isinstance(column, TextCategories) for column in columns) else NUMBER_OPSETS
    proto = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, options.name, graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid(domain, version) for domain, version in opsets.items()],
        producer_name="gmdh-compile",
        producer_version=__version__,
        doc_string=_description(model, options),
    )
    metadata: dict[str, object] = {"target": target.name, "columns": [column.name for column in columns]}
    if isinstance(target, ClassTarget):
        metadata["classes"] = target.labels
    helper.set_model_props(proto, {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()})
    return {f"{options.name}.onnx": proto.SerializeToString(deterministic=True)}


def _add_outputs(graph: Graph, program: Program, slots: Slots, real: type, offset: float) -> None:
    target, values, flat = program.target, slots.read(program.outputs), graph.constant([-1])
    if isinstance(target, ClassTarget):
        dtype = LABEL_TYPES[type(target.labels[0])]
        try:
            labels = graph.constant(target.labels, dtype)
        except OverflowError:
            raise InputError(f"the labels of {target.name!r} do not fit ONNX's 64-bit integers") from None
        label = graph.op("Gather", labels, graph.op("ArgMax", values, axis=0, keepdims=0))
        graph.add_output("prediction", label, dtype, [], "The most probable label.")
        by_row = graph.op("Transpose", values, perm=[1, 0])
        graph.add_output("probabilities", by_row, real, [len(target.labels)], "In the order of the metadata's classes.")
    else:
        number = graph.op("Reshape", values, flat)
        if offset:
            # Like a column, an answer that float32 cannot resolve stays double.
            number = graph.op("Add", graph.cast(number, np.float64), graph.constant(offset, np.float64))
        graph.add_output("prediction", number, np.float64 if offset else real, [], "The predicted number.")
    count = graph.cast(graph.op("Reshape", slots.read([program.unfamiliar]), flat), np.int64)
    graph.add_output("unfamiliar", count, np.int64, [], "How many values were out of range or an unseen category.")


def _description(model: Model, options: ExportOptions) -> str:
    layout = f"one input {MATRIX_NAME!r} [N, columns]" if options.single_input else "an input [N] for each column"
    feeds = f"{{{MATRIX_NAME!r}: matrix}}" if options.single_input else "{name: array, ...}"
    lines = [
        *describe(model),
        f"It takes {layout}. NaN and blank text are missing. The values seen in training:",
        *(f"  {describe_column(column)}" for column in model.network.columns),
        f"Usage: onnxruntime.InferenceSession('{options.name}.onnx').run(None, {feeds})",
        options_marker(options),
    ]
    return "\n".join(lines) + "\n"
