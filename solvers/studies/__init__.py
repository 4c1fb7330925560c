"""Studies of whether a fit generalises. Each works for any registered model.

A study takes `build`, a picklable callable from some keys' values to a `TrialSetup`. It is a
generator of ever more complete results, and closing it cancels the fits that remain.
"""

from .bias_variance import bias_variance
from .compare import compare
from .cross_validation import cross_validate, learning_curve
from .folds import fold_numbers
from .grid import Grid, Values
from .importance import importance
from .paths import coefficient_path, path
from .result import Results, StudyResult
from .search import search, validation_curve
from .trial_setup import Build, TrialSetup

__all__ = [
    "Build",
    "Grid",
    "Results",
    "Setup",
    "StudyResult",
    "TrialSetup",
    "Values",
    "bias_variance",
    "coefficient_path",
    "compare",
    "cross_validate",
    "fold_numbers",
    "importance",
    "learning_curve",
    "path",
    "search",
    "validation_curve",
]

Setup = TrialSetup  # the name in the first release
