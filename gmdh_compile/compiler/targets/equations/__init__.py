"""The equations target: a model as text or LaTeX that a person can read and evaluate."""

from gmdh_compile.compiler.targets.equations.document import equations

__all__ = ["equations"]
