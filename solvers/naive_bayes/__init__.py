"""Naive Bayes with Gaussian and categorical features. Start with `estimation.py`."""

from .specs import SPECS

__all__ = ["SPECS"]
