"""The same model in scikit-learn."""

import math

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import KnnConfig


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    name = "KNeighborsClassifier" if problem.n_classes else "KNeighborsRegressor"
    config = KnnConfig.read(settings.model)
    arguments = [f"n_neighbors={min(config.k, _n_rows(problem))}"]
    arguments.append("metric='chebyshev'" if config.power == math.inf else f"p={config.p!r}")
    if config.by_distance:
        arguments.append(f"weights={config.weights!r}")
    return SklearnEquivalent(
        (f"from sklearn.neighbors import {name}",),
        f"{name}({', '.join(arguments)})",
        "Among rows at the same distance, scikit-learn may choose other ones.",
    )


def _n_rows(problem: Problem) -> int:
    """Count the rows of scikit-learn's fit. It takes no weights, so whole ones repeat the rows."""
    frequency = problem.frequency
    return len(problem.y) if frequency is None or (frequency % 1).any() else int(frequency.sum())
