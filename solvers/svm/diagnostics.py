"""Diagnostics of a kernel SVM, each with the setting that fixes it."""

import numpy as np

from ..common.data import Floats, kernel_ready
from ..common.formatting import count, number
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..runtime.pausing import slice_length
from .config import MAX_C, SvmConfig
from .expansion import Expansion
from .kernel_function import Kernel, LinearKernel, RbfKernel, kernel_operations
from .points import dense_points
from .predictor import SupportVectorMachine

SLOW_STEPS = 100_000
SLOW_STEPS_PER_ROW = 200
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 8, 200
MIN_KERNEL_DISTANCE = 1e-4


def is_slow(problem: Problem, steps: int) -> bool:
    return steps >= max(SLOW_STEPS, SLOW_STEPS_PER_ROW * len(problem.y))


def slow_convergence(
    problem: Problem, settings: Settings, kernel: Kernel, steps: int, violation: float
) -> Diagnosis:
    """A step is about 1/K and a multiplier may have to travel C·w, so C·w·K sets the time."""
    state = f"SMO still violates by {number(violation, 2)} after {count(steps, 'pair update')}"
    largest = float(np.abs(kernel.diagonal(problem.design)).max())
    if _has_large_features(problem, settings) and largest > 100:
        return Diagnosis(
            f"{state}: unscaled features make its steps tiny.", {"features.scale": "standard"}
        )
    C, weight = SvmConfig.read(settings.model).C, _mean_weight(problem)
    cause = "this kernel" if weight < 10 else f"weights that average {number(weight, 2)}"
    return Diagnosis(
        f"{state}: C = {number(C)} is too large for {cause}.",
        _set_C(min(C / 10, 1000 / max(largest, 1) / weight)),
    )


def lost_precision(problem: Problem, settings: Settings, error: float) -> Diagnosis:
    """The scores are sums of terms of size C·K that nearly cancel."""
    state = f"Rounding errors of about {number(error, 2)} hide whether SMO's answer is optimal"
    config = SvmConfig.read(settings.model)
    if config.kernel != "rbf" and _has_large_features(problem, settings):
        return Diagnosis(
            f"{state}: unscaled features make the kernel's values huge.",
            {"features.scale": "standard"},
        )
    return Diagnosis(
        f"{state}: C = {number(config.C)} is too large for this kernel.", _set_C(config.C / 1e6)
    )


def _has_large_features(problem: Problem, settings: Settings) -> bool:
    return settings.feature_config.scale == "none" and bool(np.abs(problem.design).max() > 10)


def of_converged(
    problem: Problem, settings: Settings, model: SupportVectorMachine
) -> Diagnosis | None:
    config = SvmConfig.read(settings.model)
    return (
        _constant_kernel(problem, settings, model)
        or _tiny_weights(problem, config, model)
        or _wrong_units(problem, config, model)
        or _gamma_too_large(problem, config, model)
    )


def _constant_kernel(
    problem: Problem, settings: Settings, model: SupportVectorMachine
) -> Diagnosis | None:
    """In tiny units, or under a tiny γ, all rows look alike, and the optimum is a flat fit."""
    kernel, config, design = model.kernel, model.config, kernel_ready(_sample(problem, model))
    if not np.ptp(design, axis=0).any():
        return None
    with np.errstate(all="ignore"):
        if isinstance(kernel, LinearKernel):
            design = design - design[0]
        diagonal, to_first = kernel.diagonal(design), _total_similarity(kernel, design[:1], design)
        distance = (diagonal[0] + diagonal - 2 * to_first).max()  # squared, in the kernel's space
        target_range = np.ptp(problem.y)
    if distance > MIN_KERNEL_DISTANCE or config.C * problem.total_weight * distance > target_range:
        return None
    state = "The kernel hardly tells any two rows apart, so the fit is flat"
    if settings.feature_config.scale == "none":
        cause = "the features need scaling"
        return Diagnosis(f"{state}: {cause}.", {"features.scale": "standard"})
    if config.gamma == "scale" or isinstance(kernel, LinearKernel):
        return None
    return Diagnosis(f"{state}: γ = {number(kernel.gamma)} is too small.", {"model.gamma": "scale"})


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
    deviation = _deviation(problem.y)
    if not deviation:
        return None
    if not len(model.rows):
        return Diagnosis(
            f"The tube, ε = {number(config.epsilon)}, contains every row, so the fit is flat.",
            {"model.epsilon": float(f"{deviation / 10:.1g}")},
        )
    weight = _mean_weight(problem)
    if config.C * weight >= deviation / 5 or model.n_at_bound() < 0.8 * len(problem.y):
        return None
    if _deviation(model.predict(_sample(problem, model)).values) > deviation / 4:
        return None
    message = (
        f"C = {number(config.C)} keeps the fit nearly flat: the target varies by "
        f"{number(deviation, 3)}, and C is in its units."
    )
    if deviation / weight > MAX_C:
        return Diagnosis(f"{message} Give the target in larger units.")
    return Diagnosis(message, _set_C(3 * deviation / weight))


def _gamma_too_large(
    problem: Problem, config: SvmConfig, model: SupportVectorMachine
) -> Diagnosis | None:
    """A Gaussian so narrow that it reaches no other row can only memorise."""
    if not isinstance(model.kernel, RbfKernel) or config.gamma == "scale" or len(problem.y) < 20:
        return None
    if len(model.rows) < 0.9 * len(problem.y):
        return None
    totals = _total_similarity(model.kernel, model.vectors, _sample(problem, model))
    if np.median(totals - 1) > 0.1:  # a row's similarity to itself is 1
        return None
    return Diagnosis(
        f"γ = {number(model.kernel.gamma)} is so large that each row reaches only itself: "
        "the model memorises.",
        {"model.gamma": "scale"},
    )


def _total_similarity(kernel: Kernel, vectors: Floats, design: Floats) -> Floats:
    """Return Σ K(x, z) over the vectors x, for each row z."""
    rows, ones = np.arange(len(vectors)), np.ones(len(vectors))
    expansion = Expansion.of_one_machine(kernel, dense_points(vectors), rows, ones)
    totals: Floats = expansion.at_new_rows(design)[0]
    return totals


def _deviation(values: Floats) -> float:
    """The standard deviation, even of values that cannot be squared."""
    size = float(np.abs(values).max())
    return size and size * float((values / size).std())


def _mean_weight(problem: Problem) -> float:
    return problem.total_weight / len(problem.y)


def _set_C(value: float) -> dict[str, float]:
    return {"model.C": min(float(f"{value:.1g}"), MAX_C)}


def _sample(problem: Problem, model: SupportVectorMachine) -> Floats:
    """Take evenly spaced rows, as many as can be predicted without a pause."""
    affordable = slice_length(len(model.rows) * kernel_operations(dense_points(model.vectors)))
    n_samples = min(max(affordable, MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    return problem.design[:: 1 + len(problem.y) // n_samples]
