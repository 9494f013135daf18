"""Runs in a process of its own, with only the standard library: `python_driver.py MODULE ROWS ANSWERS`."""

import json
import runpy
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    module = runpy.run_path(sys.argv[1])
    columns = json.loads(Path(sys.argv[2]).read_bytes())
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    start = time.perf_counter()
    answers: dict[str, object] = {"predictions": list(map(module["predict"], rows))}
    answers["seconds"] = time.perf_counter() - start
    answers["unfamiliar"] = list(map(module["unfamiliar"], rows))
    if "predict_proba" in module:
        answers["probabilities"] = [list(module["predict_proba"](row).items()) for row in rows]
    Path(sys.argv[3]).write_text(json.dumps(answers))
