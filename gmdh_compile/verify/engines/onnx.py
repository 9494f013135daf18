"""Run an ONNX file on ONNX Runtime, on one thread."""

import time
from typing import Any

import numpy as np
import onnxruntime

from gmdh_compile.network.columns import ClassTarget
from gmdh_compile.tables.table import Block, Cells, Text
from gmdh_compile.verify.trial import Answers, EngineFailedError, Trial, label_positions

FATAL_ONLY = 4


def open_session(content: bytes) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, FATAL_ONLY
    return onnxruntime.InferenceSession(content, settings, providers=["CPUExecutionProvider"])


def feeds_for(session: Any, rows: Block, single_input: bool) -> dict[str, Any]:
    """`rows` holds the model's columns, in order."""
    if single_input:
        (matrix,) = session.get_inputs()
        return {matrix.name: _tensor(np.column_stack([np.asarray(c) for c in rows.cells.values()]), matrix.type)}
    return {column.name: _tensor(rows.cells[column.name], column.type) for column in session.get_inputs()}


def _tensor(cells: Cells, onnx_type: str) -> Any:
    if isinstance(cells, Text):
        return np.array(cells.tolist(), object)
    # A huge value becomes an infinity in float32, as it would for any caller.
    with np.errstate(over="ignore"):
        return cells.astype(np.float32 if onnx_type == "tensor(float)" else np.float64)


def run(trial: Trial) -> Answers:
    content = (trial.folder / f"{trial.options.name}.onnx").read_bytes()
    target = trial.model.network.target
    try:
        session = open_session(content)
        feeds = feeds_for(session, trial.rows, trial.options.single_input)
        # The first run also plans and allocates memory.
        session.run(None, feeds)
        start = time.perf_counter()
        outputs = session.run(None, feeds)
        seconds = time.perf_counter() - start
        if isinstance(target, ClassTarget):
            labels, values, unfamiliar = outputs
            classes = label_positions(target, labels.tolist())
        else:
            prediction, unfamiliar = outputs
            values, classes = prediction[:, None], None
        values = values.astype(float)
    # The runtime's errors share no base class but Exception.
    except Exception as error:
        raise EngineFailedError(" ".join(str(error).split())) from None
    return Answers(values, classes, unfamiliar, seconds, len(content), f"ONNX Runtime {onnxruntime.__version__}")
