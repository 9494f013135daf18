"""PNN and robust PNN: a search for one short polynomial in the user's own columns."""

from gmdh_compile.training.pnn.method import PNN

__all__ = ["PNN"]
