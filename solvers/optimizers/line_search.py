"""Line searches: how far to go along a descent direction (Nocedal and Wright, chapter 3)."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from .objective import EmpiricalRisk

ARMIJO_C1 = 1e-4
WOLFE_C2 = 0.9
MAX_TRIALS = 60


class Point(NamedTuple):
    theta: Floats
    value: float
    gradient: Floats


def armijo(
    objective: EmpiricalRisk, theta: Floats, value: float, direction: Floats, decrease: float
) -> tuple[float, float]:
    """Armijo backtracking. Returns the step size, or 0 if none will do, and the new objective.

    `decrease` is what the linear model predicts for a whole step. The objective is evaluated at
    the canonical θ, where the next iteration will find its gradient cached.
    """
    step_size = 1.0
    while step_size > 1e-20 and step_size * decrease > 1e-17 * abs(value):
        reached = objective.value(objective.canonical(theta + step_size * direction))
        if reached <= value - ARMIJO_C1 * step_size * decrease:
            if objective.properties.linear_tails:
                return _halve_while_lower(objective, theta, direction, step_size, reached)
            return step_size, reached
        step_size /= 2
    return 0.0, value


def _halve_while_lower(
    objective: EmpiricalRisk, theta: Floats, direction: Floats, step_size: float, value: float
) -> tuple[float, float]:
    """Keep halving the step: with linear tails, the first one accepted may overshoot far."""
    while (lower := objective.value(theta + step_size / 2 * direction)) < value:
        step_size, value = step_size / 2, lower
    return step_size, value


def wolfe(
    objective: EmpiricalRisk, start: Point, direction: Floats, max_trials: int = MAX_TRIALS
) -> tuple[float, Point]:
    """Lengthen or bisect the step until it meets the weak Wolfe conditions.

    Returns the step size and the new point; 0 and the start if no step lowers the objective.
    """
    slope = float(start.gradient @ direction)
    too_short, too_long, step_size, best = 0.0, np.inf, 1.0, start
    for _ in range(max_trials if slope < 0 else 0):
        theta = start.theta + step_size * direction
        value = objective.value(theta)
        if value <= start.value + ARMIJO_C1 * step_size * slope:
            best = Point(theta, value, objective.gradient(theta))
            if best.gradient @ direction >= WOLFE_C2 * slope:
                return step_size, best
            too_short = step_size
        elif -step_size * slope < 1e-16 * abs(start.value):  # a shorter step is lost in rounding
            break
        else:
            too_long = step_size
        step_size = 4 * step_size if too_long == np.inf else (too_short + too_long) / 2
    return too_short, best
