"""An absent engine skips a test by name on a user's machine, and fails it in CI."""

import importlib.util
import os
import shutil

import pytest


def absent(engine):
    if os.environ.get("CI"):
        pytest.fail(f"{engine} is not installed, and CI needs every engine")
    pytest.skip(f"{engine} is not installed")


def need_program(name):
    return shutil.which(name) or absent(name)


def need_module(name):
    return importlib.import_module(name) if importlib.util.find_spec(name) else absent(name)
