"""The same model in scikit-learn."""

import math
from dataclasses import asdict

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import SvmConfig
from .kernel_function import scale_gamma


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = SvmConfig.read(settings.model)
    name, values = "SVC" if problem.n_classes else "SVR", asdict(config)
    if config.gamma == "scale":
        # scikit-learn's variance ignores the weights, and always includes the columns' offsets.
        gamma, design = scale_gamma(config, problem), problem.design
        if not math.isclose(gamma * design.shape[1] * design.var(), 1):
            values["gamma"] = gamma
    keys = [key.name for key in settings.applicable("model") if key.name in values]
    arguments = [f"{key}={values[key]!r}" for key in keys]
    if (tolerance := settings.stopping.tolerance) != settings.steps.tolerance:
        arguments.append(f"tol={max(tolerance, 1e-12)!r}")
    return SklearnEquivalent(
        (f"from sklearn.svm import {name}",), f"{name}({', '.join(arguments)})"
    )
