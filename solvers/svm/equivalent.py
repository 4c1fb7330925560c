"""The same machine in scikit-learn."""

from ..contract import Problem
from ..settings import Settings
from ..specs import Equivalent


def equivalent(problem: Problem, settings: Settings) -> Equivalent:
    name = "SVC" if problem.classes else "SVR"
    keys = [key.name for key in settings.applicable("model") if key.name != "threshold"]
    arguments = [f"{key}={settings.model[key]!r}" for key in keys]
    if (tolerance := settings.stop["tolerance"]) != settings.steps.tolerance:
        arguments.append(f"tol={max(tolerance, 1e-12)!r}")
    return Equivalent((f"from sklearn.svm import {name}",), f"{name}({', '.join(arguments)})")
