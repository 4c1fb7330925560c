"""Linear models, the non-convex wave, and the optimizers that minimise their objectives."""

from .specs import SPECS

__all__ = ["SPECS"]
