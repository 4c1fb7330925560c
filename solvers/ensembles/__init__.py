"""Voting, bagging, random forests, AdaBoost and gradient boosting."""

from .specs import SPECS

__all__ = ["SPECS"]
