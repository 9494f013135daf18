"""Residual growth, the default trainer."""

from gmdh_compile.training.residual.method import Residual

__all__ = ["Residual"]
