"""Time a fresh process and read its peak memory. The caller must stay small: a child inherits its peak."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    megabytes: float


class ProcessFailedError(Exception):
    """Holds the last line that the process printed."""


def run_python(arguments, folder):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if child.returncode:
        raise ProcessFailedError("".join((folder / "log").read_text().splitlines()[-1:]))
    return Usage(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
