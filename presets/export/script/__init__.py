"""An experiment as a short scikit-learn script, with the same rows, split and preprocessing."""

from .assembly import check_exportable, script_for

__all__ = ["check_exportable", "script_for"]
