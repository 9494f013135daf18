"""Generate a target's files for a model."""

from importlib import import_module

from gmdh_compile.compiler.options import ExportOptions, TargetName
from gmdh_compile.network.model import Model


def generate(model: Model, target: TargetName, options: ExportOptions) -> dict[str, bytes]:
    """File contents by file name: the same bytes on every call."""
    # Imported on demand, so that only an ONNX export pays for loading onnx.
    files: dict[str, bytes] = import_module(f"gmdh_compile.compiler.targets.{target}").generate(model, options)
    return files
