"""Standard errors, p-values and confidence intervals for unpenalised linear and logistic models."""

from .api import infer
from .table import Inference

__all__ = ["Inference", "infer"]
