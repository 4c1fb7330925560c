"""Diagnostics of a kernel SVM, each with the setting that fixes it."""

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..runtime.pausing import slice_length
from .config import MAX_C, SvmConfig
from .kernel_function import Kernel, RbfKernel, kernel_operations
from .predictor import SupportVectorMachine

SLOW_STEPS = 100_000
SLOW_STEPS_PER_ROW = 200
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 8, 200


def is_slow(problem: Problem, steps: int) -> bool:
    return steps >= max(SLOW_STEPS, SLOW_STEPS_PER_ROW * len(problem.y))


def slow_convergence(
    problem: Problem, settings: Settings, kernel: Kernel, steps: int, violation: float
) -> Diagnosis:
    """A step is about 1/K and a multiplier may have to travel C·w, so C·w·K sets the time."""
    state = f"SMO still violates by {number(violation, 2)} after {count(steps, 'pair update')}"
    largest = float(np.abs(kernel.diagonal(problem.design)).max())
    is_unscaled = settings.feature_config.scale == "none" and np.abs(problem.design).max() > 10
    if is_unscaled and largest > 100:
        return Diagnosis(
            f"{state}: unscaled features make its steps tiny.", {"features.scale": "standard"}
        )
    C, weight = SvmConfig.read(settings.model).C, _mean_weight(problem)
    cause = "this kernel" if weight < 10 else f"weights that average {number(weight, 2)}"
    return Diagnosis(
        f"{state}: C = {number(C)} is too large for {cause}.",
        _set_C(min(C / 10, 1000 / max(largest, 1) / weight)),
    )


def of_converged(
    problem: Problem, config: SvmConfig, model: SupportVectorMachine
) -> Diagnosis | None:
    return (
        _tiny_weights(problem, config, model)
        or _wrong_units(problem, config, model)
        or _gamma_too_large(problem, config, model)
    )


def _tiny_weights(
    problem: Problem, config: SvmConfig, model: SupportVectorMachine
) -> Diagnosis | None:
    """Weights multiply C, so weights that add up to 1 regularise heavily."""
    weight = _mean_weight(problem)
    if weight > 0.1 or config.C * weight > 0.02 or model.n_at_bound() <= 0.8 * len(model.rows):
        return None
    return Diagnosis(
        f"The weights average {number(weight, 2)} and multiply C = {number(config.C)}, which "
        "keeps the fit nearly flat.",
        _set_C(1 / weight),
    )


def _wrong_units(
    problem: Problem, config: SvmConfig, model: SupportVectorMachine
) -> Diagnosis | None:
    """C and ε are in the target's units, and their defaults suit a deviation near 1."""
    if problem.n_classes:
        return None
    with np.errstate(all="ignore"):
        deviation = float(problem.y.std())
    if not 0 < deviation < 1e14:
        return None
    if not len(model.rows):
        return Diagnosis(
            f"The tube, ε = {number(config.epsilon)}, contains every row, so the fit is flat.",
            {"model.epsilon": float(f"{deviation / 10:.1g}")},
        )
    weight = _mean_weight(problem)
    if config.C * weight >= deviation / 5 or model.n_at_bound() < 0.8 * len(problem.y):
        return None
    if model.predict(_sample(problem, model)).values.std() > deviation / 4:
        return None
    return Diagnosis(
        f"C = {number(config.C)} keeps the fit nearly flat: the target varies by "
        f"{number(deviation, 3)}, and C is in its units.",
        _set_C(3 * deviation / weight),
    )


def _gamma_too_large(
    problem: Problem, config: SvmConfig, model: SupportVectorMachine
) -> Diagnosis | None:
    """A Gaussian so narrow that it reaches no other row can only memorise."""
    if not isinstance(model.kernel, RbfKernel) or config.gamma == "scale" or len(problem.y) < 20:
        return None
    if len(model.rows) < 0.9 * len(problem.y):
        return None
    totals = model.kernel.expand(model.vectors, np.ones(len(model.rows)), _sample(problem, model))
    if np.median(totals - 1) > 0.1:  # a row's similarity to itself is 1
        return None
    return Diagnosis(
        f"γ = {number(model.kernel.gamma)} is so large that each row reaches only itself: "
        "the model memorises.",
        {"model.gamma": "scale"},
    )


def _mean_weight(problem: Problem) -> float:
    return problem.total_weight / len(problem.y)


def _set_C(value: float) -> dict[str, float]:
    return {"model.C": min(float(f"{value:.1g}"), MAX_C)}


def _sample(problem: Problem, model: SupportVectorMachine) -> Floats:
    """Take evenly spaced rows, as many as can be predicted without a pause."""
    affordable = slice_length(len(model.rows) * kernel_operations(problem.design.shape[1]))
    n_samples = min(max(affordable, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    return problem.design[:: 1 + len(problem.y) // n_samples]
