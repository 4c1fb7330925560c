"""Newton's method with a backtracking line search: θ ← θ − t·H⁻¹g."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Problem
from ..core.settings import Settings
from .hessian import Hessian, solve_symmetric
from .objective import LinearObjective
from .passages import step_table
from .starts import starting_point
from .walker import Walker, too_large

MOST_DENSE_WEIGHTS = 600
MOST_CONJUGATE_STEPS = 250
SAMPLE_ROWS_A_WEIGHT = 200
SUFFICIENT_FALL = 1e-4


def start(problem: Problem, settings: Settings) -> "Newton":
    objective = LinearObjective(problem, settings)
    return Newton(objective, settings, starting_point(objective, settings))


def backtrack(
    objective: Objective, theta: Floats, value: float, direction: Floats, fall: float
) -> tuple[float, float]:
    """The share of a step that earns part of its promised fall, or 0; and the objective there."""
    share = 1.0
    while share > 1e-20 and share * fall > 1e-17 * abs(value):
        reached = objective.value(theta + share * direction)
        if reached <= value - SUFFICIENT_FALL * share * fall:
            return share, reached
        share /= 2
    return 0.0, value


class Newton(Walker[LinearObjective]):
    def __init__(self, objective: LinearObjective, settings: Settings, theta: Floats) -> None:
        super().__init__(objective, settings, theta)
        self._value = objective.value(theta)
        if not np.isfinite(self._value):
            raise too_large()
        self._before = self._gradient = theta
        self._share, self._fall = 0.0, np.inf
        # On many rows a sample gives the Hessian nearly as well. The gradient is always exact.
        stride = objective.rows // (SAMPLE_ROWS_A_WEIGHT * objective.size) | 1
        sampled = objective.X.size > 500_000 and objective.loss.name != "squared"
        self._stride = stride if sampled and objective.size <= MOST_DENSE_WEIGHTS else 1

    def _step(self) -> None:
        goal, before, last_fall = self.goal, self.theta, self._fall
        self._before, self._gradient = before, goal.gradient(before)
        direction = self._direction(Hessian(goal, before, self._stride), self._gradient)
        self._fall = -float(self._gradient @ direction)
        self._share, value = backtrack(goal, before, self._value, direction, self._fall)
        if not self._share and self._fall > 1e-6 * self._value and goal.loss.name != "squared":
            direction = -self._gradient / goal.curvature(goal.rows)  # too flat here to trust H
            self._share, value = backtrack(goal, before, self._value, direction, 1e-9 * value)
        stalled, self._value = value >= self._value, value
        self.theta = goal.level(before + self._share * direction)

        # A sample underrates the fall by at most the stride, unless it misses a direction
        # altogether, which ridge rules out.
        settled = stalled or self._stride * self._fall / 2 <= self.tolerance * value
        if settled and (self._stride == 1 or (goal.l2 and not stalled)):
            self._converge("no step can lower the objective by more than the tolerance")
        elif settled or self._share < 1 or self._fall > last_fall / 2:
            self._stride = 1
        self._stop_if_separated(value)

    def _direction(self, hessian: Hessian, gradient: Floats) -> Floats:
        if self.goal.size <= MOST_DENSE_WEIGHTS:
            return -solve_symmetric(hessian.matrix(), gradient)
        return -_conjugate_gradients(hessian, gradient)

    def objective(self) -> float:
        return self._value

    def _passages(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection(
            "Update rule",
            (
                "g = the gradient, H = the Hessian: the matrix of second derivatives",
                "θ ← θ − t·H⁻¹g,  with t = 1, halved until J falls enough",
                "On the squared loss the bowl is exact, so one step arrives.",
            ),
        )
        if not self.steps:
            return (rule,)
        heading = f"t = {number(self._share)}; expected fall ½gᵀH⁻¹g = {number(self._fall / 2)}"
        lines = step_table(self.goal, self._before, self._gradient, self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *lines))


def _conjugate_gradients(hessian: Hessian, gradient: Floats) -> Floats:
    """Nearly H⁻¹g, from products with H alone, for a Hessian too large to form."""
    diagonal = hessian.diagonal()
    if not np.isfinite(diagonal).all():
        raise too_large()
    diagonal[diagonal <= 0] = 1
    solution, residual = np.zeros_like(gradient), gradient.copy()
    direction = residual / diagonal
    size = first_size = residual @ direction
    for _ in range(MOST_CONJUGATE_STEPS):
        bent = hessian.times(direction)
        if not (curvature := direction @ bent) > 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * bent
        size, last_size = residual @ (residual / diagonal), size
        if size <= 1e-3 * first_size:
            break
        direction = residual / diagonal + size / last_size * direction
    return solution
