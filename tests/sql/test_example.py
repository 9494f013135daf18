"""The example runs by the commands in its own opening comment."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.engines import need_program

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_script(tmp_path):
    need_program("sqlite3")
    (tmp_path / "examples").symlink_to(EXAMPLES)
    commands = "\n".join(re.findall(r"^--   (.*)", (EXAMPLES / "sql/passengers.sql").read_text(), re.MULTILINE))
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", commands], cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    ((survived, predicted),) = re.findall(r"^First +Female +144 +(\S+) +(\S+)", done.stdout, re.MULTILINE)
    assert float(survived) == 0.97
    assert float(predicted) == pytest.approx(0.97, abs=0.1)
    assert re.search(r"^Stowaway +No +\S+ +1\b", done.stdout, re.MULTILINE)
