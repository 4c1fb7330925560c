"""The same model in scikit-learn."""

from ..contract import Problem
from ..settings import Settings
from ..specs import Equivalent


def equivalent(problem: Problem, settings: Settings) -> Equivalent:
    name, model = f"KNeighbors{'Classifier' if problem.classes else 'Regressor'}", settings.model
    arguments = [f"n_neighbors={min(model['k'], len(problem.y))}"]
    arguments.append("metric='chebyshev'" if model["p"] == "inf" else f"p={model['p']!r}")
    if model["weights"] != "uniform":
        arguments.append(f"weights={model['weights']!r}")
    return Equivalent(
        (f"from sklearn.neighbors import {name}",),
        f"{name}({', '.join(arguments)})",
        "Among rows at the same distance, scikit-learn may ask other ones.",
    )
