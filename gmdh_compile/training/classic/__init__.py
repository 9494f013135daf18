"""Classic GMDH: layer after layer of the best candidate neurons, until the control error stops falling."""

from gmdh_compile.training.classic.method import Classic

__all__ = ["Classic"]
