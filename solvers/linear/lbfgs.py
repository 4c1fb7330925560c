"""L-BFGS, for any smooth objective: Newton's step, with H⁻¹ learned from recent gradients."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Problem, Stepper
from ..core.settings import Settings
from .objective import LinearObjective
from .passages import step_table
from .starts import from_each_start
from .walker import Walker, too_large

MEMORY = 30
MOST_TRIALS = 60
SUFFICIENT_FALL, SUFFICIENT_FLATTENING = 1e-4, 0.9  # Wolfe's conditions


def start(problem: Problem, settings: Settings) -> Stepper:
    assert settings.model_spec.objective
    objective = settings.model_spec.objective(problem, settings)
    if objective.penalties()[0].any():
        raise InputError("L-BFGS needs a smooth objective, and this has an L1 penalty. Remove it.")
    with np.errstate(all="ignore"):
        units = _Units(objective)
    return from_each_start(objective, settings, lambda at, _: Lbfgs(objective, settings, at, units))


class _Units:
    """The first guess at H⁻¹. For a linear model it undoes the terms' offsets and sizes."""

    def __init__(self, objective: Objective) -> None:
        self._linear = objective if isinstance(objective, LinearObjective) else None
        if linear := self._linear:
            sample = linear.X[:: 1 + linear.rows // 2000]
            self._means = sample.mean(axis=0) * linear.intercept
            variances = np.mean((sample - self._means) ** 2, axis=0)
            variances = np.where(variances > 1e-24 * self._means**2, variances, 1 + self._means**2)
            self._variances = variances + 2 * linear.l2 / linear.loss.sharpest
            if not np.isfinite(self._variances).all():
                raise too_large()

    def undo(self, gradient: Floats) -> Floats:
        if self._linear is None:
            return gradient
        by_intercept, by_weight = self._linear.unpack(gradient)
        weights = (by_weight - by_intercept[:, None] * self._means) / self._variances
        return self._linear.pack(by_intercept - weights @ self._means, weights)


class Lbfgs(Walker[Objective]):
    def __init__(
        self, objective: Objective, settings: Settings, theta: Floats, units: _Units
    ) -> None:
        super().__init__(objective, settings, theta)
        self._units = units
        self._value, self._gradient = objective.value(theta), objective.gradient(theta)
        if not (np.isfinite(self._value) and np.isfinite(self._gradient).all()):
            raise too_large()
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
        """Recent moves s, the changes y of the gradient over them, and sᵀy."""
        self._last = theta, self._gradient
        self._share = 0.0
        self._calm_steps = 0

    def _step(self) -> None:
        self._last, before = (self.theta, self._gradient), self._value
        self._search(self._direction())
        if not self._share and self._pairs:  # the memory misled; try the gradient alone
            self._pairs.clear()
            self._search(self._direction())
        move, turn = self.theta - self._last[0], self._gradient - self._last[1]
        if (curvature := float(move @ turn)) > 0:
            self._pairs.append((move, turn, curvature))

        calm = before - self._value <= self.tolerance * abs(self._value)
        self._calm_steps = self._calm_steps + 1 if calm else 0
        if self._calm_steps >= 3 or not self._share:
            self._converge("the objective has stopped falling")
        self._stop_if_separated(self._value)

    def _direction(self) -> Floats:
        """−H⁻¹g by the two-loop recursion."""
        direction, amounts = -self._gradient, []
        for move, turn, curvature in reversed(self._pairs):
            amounts.append(move @ direction / curvature)
            direction -= amounts[-1] * turn
        direction = self._units.undo(direction)
        if not self._pairs:  # nothing is known of the curvature, so begin gently
            return direction / max(1.0, 4 * float(np.sqrt(-direction @ self._gradient)))
        _, turn, curvature = self._pairs[-1]
        direction *= curvature / (turn @ self._units.undo(turn))
        for (move, turn, curvature), amount in zip(self._pairs, reversed(amounts), strict=True):
            direction += (amount - turn @ direction / curvature) * move
        return direction

    def _search(self, direction: Floats) -> None:
        """Lengthen or bisect the step until the objective has fallen and its slope has eased."""
        origin, value, slope = self.theta, self._value, float(self._gradient @ direction)
        short, long, share, self._share = 0.0, np.inf, 1.0, 0.0
        for _ in range(MOST_TRIALS if slope < 0 else 0):
            theta = origin + share * direction
            reached = self.goal.value(theta)
            if reached <= value + SUFFICIENT_FALL * share * slope:
                self.theta, self._value, self._share = theta, reached, share
                self._gradient = self.goal.gradient(theta)
                if self._gradient @ direction >= SUFFICIENT_FLATTENING * slope:
                    return
                short = share
            elif -share * slope < 1e-16 * abs(value):  # a shorter step is lost in rounding
                return
            else:
                long = share
            share = 4 * share if long == np.inf else (short + long) / 2

    def objective(self) -> float:
        return self._value

    def _passages(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection(
            "Update rule",
            (
                "θ ← θ − t·B·g,  where g is the gradient and B stands in for H⁻¹",
                f"B is fitted to how the last {MEMORY} moves changed the gradient.",
                "t is searched for until J has fallen and its slope has eased.",
            ),
        )
        if not self.steps:
            return (rule,)
        heading = f"t = {number(self._share)}, with {count(len(self._pairs), 'move')} in memory"
        worked = step_table(self.goal, *self._last, self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *worked))
