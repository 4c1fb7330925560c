"""What goes wrong with a kernel SVM, and the setting that mends it."""

import numpy as np

from ..common.formatting import count, number
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from .predictor import SupportVectors

SLOW_STEPS = 100_000
SLOW_STEPS_A_ROW = 200
SAMPLE_ROWS = 200


def find_trouble(
    problem: Problem, settings: Settings, fit: SupportVectors, steps: int, violation: float
) -> Diagnosis | None:
    """`violation` is 0 once the run has converged."""
    if violation:
        slow = steps >= max(SLOW_STEPS, SLOW_STEPS_A_ROW * len(problem.y))
        return _crawling(problem, settings, fit, steps, violation) if slow else None
    if not problem.n_classes and (finding := _wrong_units(problem, fit)):
        return finding
    return _too_narrow(problem, settings, fit)


def _crawling(
    problem: Problem, settings: Settings, fit: SupportVectors, steps: int, violation: float
) -> Diagnosis:
    """A step is about 1/K and a multiplier may have to travel C, so C·K sets the time."""
    state = f"SMO still violates by {number(violation, 2)} after {count(steps, 'pair update')}"
    largest = float(np.abs(fit.kernel.diagonal(problem.design)).max())
    unscaled = settings.features["scale"] == "none" and np.abs(problem.design).max() > 10
    if unscaled and largest > 100:
        return Diagnosis(
            f"{state}: unscaled features make its steps tiny.", {"features.scale": "standard"}
        )
    box = float(f"{min(fit.box / 10, 1000 / max(largest, 1)):.1g}")
    return Diagnosis(
        f"{state}: C = {number(fit.box)} is too large for this kernel.", {"model.C": box}
    )


def _wrong_units(problem: Problem, fit: SupportVectors) -> Diagnosis | None:
    """C and ε are in the target's units, and their defaults suit a deviation near 1."""
    with np.errstate(all="ignore"):
        spread = float(problem.y.std())
    if not 0 < spread < 1e14:
        return None
    if not len(fit.rows):
        return Diagnosis(
            f"The tube, ε = {number(fit.epsilon)}, holds every row, so the fit is flat.",
            {"model.epsilon": float(f"{spread / 10:.1g}")},
        )
    if fit.box >= spread / 5 or fit.summary()["at_bound"] < 0.8 * len(problem.y):
        return None
    if fit.predict(problem.design[_sample(problem)]).values.std() > spread / 4:
        return None
    return Diagnosis(
        f"C = {number(fit.box)} holds the fit nearly flat: the target varies by "
        f"{number(spread, 3)}, and C is in its units.",
        {"model.C": float(f"{3 * spread:.1g}")},
    )


def _too_narrow(problem: Problem, settings: Settings, fit: SupportVectors) -> Diagnosis | None:
    """A bell so narrow that it reaches no other row can only memorise."""
    if fit.kernel.name != "rbf" or settings.model["gamma"] == "scale" or len(problem.y) < 20:
        return None
    if len(fit.rows) < 0.9 * len(problem.y):
        return None
    ones, machines = np.ones((len(fit.rows), 1)), np.zeros((len(fit.rows), 1), np.int64)
    points = problem.design[_sample(problem)]
    from_others = fit.kernel.expand(fit.vectors, ones, machines, 1, points) - 1
    if np.median(from_others) > 0.1:
        return None
    return Diagnosis(
        f"γ = {number(fit.kernel.gamma)} is so large that each row reaches only itself: "
        "the model memorises.",
        {"model.gamma": "scale"},
    )


def _sample(problem: Problem) -> slice:
    return slice(None, None, 1 + len(problem.y) // SAMPLE_ROWS)
