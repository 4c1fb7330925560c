"""An experiment as a short scikit-learn script, with the same rows, split and preprocessing."""

from .assembly import script_for

__all__ = ["script_for"]
