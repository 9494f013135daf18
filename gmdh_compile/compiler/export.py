"""Generate a target's files for a model."""

from importlib import import_module

from gmdh_compile.compiler.options import ExportOptions, TargetName, options_by_target
from gmdh_compile.compiler.passes import simplified
from gmdh_compile.network.model import Model

# The first of a target's files carries the options marker.
SUFFIXES: dict[TargetName, tuple[str, ...]] = {
    "c": (".h", ".c"),
    "python": (".py",),
    "sql": (".sql",),
    "onnx": (".onnx",),
}


def generate(model: Model, target: TargetName, options: ExportOptions) -> dict[str, bytes]:
    """File contents by file name: the same bytes on every call."""
    options = options_by_target([target], options)[target]
    # Imported on demand, so that only an ONNX export pays for loading onnx.
    module = import_module(f"gmdh_compile.compiler.targets.{target}")
    files: dict[str, bytes] = module.generate(simplified(model), options)
    return files
