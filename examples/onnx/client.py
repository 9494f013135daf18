"""Score rows with an exported ONNX model. Needs only `pip install onnxruntime`.

    python client.py model.onnx rows.json

rows.json is a list of objects from column name to value, with null for a missing value.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
rows = json.loads(Path(sys.argv[2]).read_bytes())

feeds = {}
for column in session.get_inputs():
    values = [row[column.name] for row in rows]
    if column.type == "tensor(string)":
        feeds[column.name] = np.array(["" if value is None else value for value in values], object)
    else:
        # NumPy turns None into NaN.
        feeds[column.name] = np.array(values, np.float32 if column.type == "tensor(float)" else np.float64)

names = [output.name for output in session.get_outputs()]
for answer in zip(*(output.tolist() for output in session.run(names, feeds)), strict=True):
    print(json.dumps(dict(zip(names, answer, strict=True))))
