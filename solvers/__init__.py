"""Arrays in, models out. docs/python.md lists what is public."""

from .api import fit, train
from .training.model import Model

__all__ = ["Model", "fit", "train"]
