"""Our ONNX model beside LightGBM's as a tree ensemble, which is float32. Both take one [N, d] input."""

from collections.abc import Callable, Iterator

import numpy as np
import onnxmltools
from onnxmltools.convert.common.data_types import FloatTensorType

from benchmarks.scoring.harness import ROWS, SINGLE_ROWS, Case, Figure, race
from gmdh_compile.verify.engines.onnx import open_session


def _scorer(content: bytes, x: np.ndarray, batch_rows: int, batches: int) -> Callable[[], object]:
    session = open_session(content)
    (matrix,) = session.get_inputs()
    x = x.astype(np.float32 if matrix.type == "tensor(float)" else np.float64)
    feeds = [{matrix.name: x[k * batch_rows : (k + 1) * batch_rows]} for k in range(batches)]
    return lambda: [session.run(None, feed) for feed in feeds]


def measure(case: Case) -> Iterator[Figure]:
    inputs = [("input", FloatTensorType([None, case.rows.shape[1]]))]
    trees = onnxmltools.convert_lightgbm(case.booster, initial_types=inputs).SerializeToString()
    for precision in ("float32", "float64"):
        network = case.export("onnx", precision=precision, single_input=True)["model.onnx"]
        ours, peer = race(_scorer(network, case.x, ROWS, 1), _scorer(trees, case.peer_x, ROWS, 1), seconds=0.3)
        yield Figure(f"ONNX {precision}, batch", "ns a row", ours / ROWS * 1e9, peer / ROWS * 1e9)
        ours, peer = race(
            _scorer(network, case.x, 1, SINGLE_ROWS), _scorer(trees, case.peer_x, 1, SINGLE_ROWS), seconds=0.2
        )
        yield Figure(f"ONNX {precision}, one row", "µs", ours / SINGLE_ROWS * 1e6, peer / SINGLE_ROWS * 1e6)
        yield Figure(f"ONNX {precision} file", "kB", len(network) / 1000, len(trees) / 1000)
