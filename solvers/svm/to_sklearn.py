"""The same model in scikit-learn."""

import math
from dataclasses import asdict

import numpy as np

from ..common.errors import InputError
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
    _check_kernel_range(problem, config)
    keys = [key.name for key in settings.applicable("model") if key.name in values]
    arguments = [f"{key}={values[key]!r}" for key in keys]
    if (tolerance := settings.stopping.tolerance) != settings.steps.tolerance:
        arguments.append(f"tol={max(tolerance, 1e-12)!r}")
    return SklearnEquivalent(
        (f"from sklearn.svm import {name}",), f"{name}({', '.join(arguments)})"
    )


@np.errstate(over="ignore")
def _check_kernel_range(problem: Problem, config: SvmConfig) -> None:
    if config.kernel == "rbf":
        return
    largest = np.einsum("ij,ij->i", problem.design, problem.design).max()
    if config.kernel == "poly":
        gamma = scale_gamma(config, problem) if config.gamma == "scale" else config.gamma
        largest = abs(config.coef0 + gamma * largest) ** config.degree
    if largest > np.finfo(np.float32).max:
        raise InputError(
            "This kernel's values overflow scikit-learn's single precision, so the script would "
            "fail. Scale the features, or lower model.gamma or model.degree."
        )
