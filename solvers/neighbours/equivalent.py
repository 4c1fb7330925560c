"""The same model in scikit-learn."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent


def equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    name, model = f"KNeighbors{'Classifier' if problem.n_classes else 'Regressor'}", settings.model
    arguments = [f"n_neighbors={min(model['k'], len(problem.y))}"]
    arguments.append("metric='chebyshev'" if model["p"] == "inf" else f"p={model['p']!r}")
    if model["weights"] != "uniform":
        arguments.append(f"weights={model['weights']!r}")
    return SklearnEquivalent(
        (f"from sklearn.neighbors import {name}",),
        f"{name}({', '.join(arguments)})",
        "Among rows at the same distance, scikit-learn may ask other ones.",
    )
