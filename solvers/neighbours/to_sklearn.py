"""The same model in scikit-learn."""

import math

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import KnnConfig

MAX_REPEATED_CELLS = 50_000_000


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    name = "KNeighborsClassifier" if problem.n_classes else "KNeighborsRegressor"
    config = KnnConfig.read(settings.model)
    n_rows = round(problem.total_weight) if can_repeat_rows(problem) else len(problem.y)
    arguments = [f"n_neighbors={min(config.k, n_rows)}"]
    arguments.append("metric='chebyshev'" if config.power == math.inf else f"p={config.p!r}")
    if config.by_distance:
        arguments.append(f"weights={config.weights!r}")
    return SklearnEquivalent(
        (f"from sklearn.neighbors import {name}",),
        f"{name}({', '.join(arguments)})",
        "Among rows at the same distance, scikit-learn may choose other ones.",
    )


def can_repeat_rows(problem: Problem) -> bool:
    """Whether the script repeats each row by its weight, for an estimator that takes no weights."""
    frequency = problem.frequency
    if frequency is None or (frequency % 1).any():
        return False
    return bool(frequency.sum() * problem.design.shape[1] <= MAX_REPEATED_CELLS)
