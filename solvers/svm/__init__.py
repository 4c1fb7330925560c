"""Kernel support vector machines for classification and regression. Start with `smo.py`."""

from .specs import SPECS

__all__ = ["SPECS"]
