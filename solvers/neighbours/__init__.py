"""k nearest neighbours, for classification and regression. Start with `search.py`."""

from .specs import SPECS

__all__ = ["SPECS"]
