"""The same machine in scikit-learn."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent


def equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    name = "SVC" if problem.n_classes else "SVR"
    keys = [key.name for key in settings.applicable("model") if key.name != "threshold"]
    arguments = [f"{key}={settings.model[key]!r}" for key in keys]
    if (tolerance := settings.stop["tolerance"]) != settings.steps.tolerance:
        arguments.append(f"tol={max(tolerance, 1e-12)!r}")
    return SklearnEquivalent(
        (f"from sklearn.svm import {name}",), f"{name}({', '.join(arguments)})"
    )
