"""L-BFGS: Newton's step, with H⁻¹ learned from recent gradients (Nocedal and Wright, chapter 7)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem, Stepper
from ..core.settings import Settings
from .base import VANISHED_LOSS, require_no_l1
from .conditioning import too_large
from .exact import ExactOptimizer
from .explanation import step_table
from .hessian import NewtonStep
from .line_search import Point, wolfe
from .multistart import from_each_start
from .objective import EmpiricalRisk
from .plateau import Plateau
from .plugin_objective import objective_of

MEMORY = 30
PLATEAU_STEPS = 10
CORNER_TRIALS, CORNER_STEP = 5, 0.3
RULE = (
    "θ ← θ − t·B·g,  where g is the gradient and B approximates H⁻¹",
    f"B is fitted to how the last {MEMORY} steps changed the gradient.",
    "t meets the Wolfe conditions: J and its slope have both decreased enough.",
)


def start(problem: Problem, settings: Settings) -> Stepper:
    risk = objective_of(problem, settings)
    require_no_l1(risk)
    kind = LbfgsAcrossCorners if risk.properties.estimated else Lbfgs
    return from_each_start(risk, lambda theta, _: kind(risk, theta))


class CurvaturePair(NamedTuple):
    s: Floats
    """A step."""
    y: Floats
    """The change of the gradient over it."""
    sy: float


class Lbfgs(ExactOptimizer[EmpiricalRisk]):
    def _prepare(self) -> None:
        self._precondition = self.risk.preconditioner()
        value, gradient = self._evaluate_start(), self.risk.gradient(self.theta)
        if not np.isfinite(gradient).all():
            raise too_large()
        self._point = self._before = Point(self.theta, value, gradient)
        self._pairs: tuple[CurvaturePair, ...] = ()
        self._step_size = 0.0
        self._steps_below_tol, self._plateau = 0, Plateau()
        self._newton: NewtonStep | None = None
        """The step to take next, after an optimality test that failed."""

    def _iterate(self) -> None:
        before = self._before = self._point
        newton, self._newton = self._newton, None
        direction = newton.direction if newton else self._direction(before.gradient)
        self._step_size, after = wolfe(self.risk, before, direction)
        if not self._step_size and self._pairs:  # retry with the gradient alone
            self._pairs = ()
            self._step_size, after = wolfe(self.risk, before, self._direction(before.gradient))
        self._point, self.theta, self.value = after, after.theta, after.value
        self._remember(before, after)

        if self.risk.properties.singular:
            self._test_plateau()
            return
        below_tol = before.value - after.value <= self.stop.tolerance * abs(after.value)
        self._steps_below_tol = self._steps_below_tol + 1 if below_tol else 0
        if (self._steps_below_tol >= 3 or not self._step_size) and self.stop.tolerance:
            self._test_optimality(is_still=newton is not None and below_tol)
        self._stop_if_separated()

    def _remember(self, before: Point, after: Point) -> None:
        s, y = after.theta - before.theta, after.gradient - before.gradient
        if (sy := float(s @ y)) > 0:
            self._pairs = (*self._pairs, CurvaturePair(s, y, sy))[-MEMORY:]

    def _test_plateau(self) -> None:
        if self.steps % PLATEAU_STEPS == 0:
            negligible = self.stop.tolerance * self.risk.loss_scale()
            self._plateau = self._plateau.after(self._point.value, negligible)
        if self.stop.tolerance and (self._plateau.is_reached or not self._step_size):
            if self._fault():
                self._stall()
            else:
                self._converge("the objective has stopped falling")

    def _test_optimality(self, *, is_still: bool) -> None:
        """Test with the true Hessian, since the L-BFGS estimate may have missed a direction."""
        risk, reason = self.risk, "the objective has stopped falling"
        if not risk.properties.smooth or risk.lost_precision():
            self._stall()
            return
        newton = risk.hessian(self.theta).newton_step(self._point.gradient)
        if is_still or self._is_negligible(newton.expected_decrease):
            self._end_at_standstill(newton.expected_decrease, reason)
        else:
            self._newton = newton

    def _direction(self, gradient: Floats) -> Floats:
        """−H⁻¹g by the two-loop recursion."""
        direction, alphas = -gradient, []
        for s, y, sy in reversed(self._pairs):
            alphas.append(s @ direction / sy)
            direction -= alphas[-1] * y
        direction = self._precondition(direction)
        if not self._pairs:  # nothing is known of the curvature, so the first step is short
            return direction / max(1.0, 4 * float(np.sqrt(-direction @ gradient)))
        _, y, sy = self._pairs[-1]
        direction *= sy / (y @ self._precondition(y))
        for (s, y, sy), alpha in zip(self._pairs, reversed(alphas), strict=True):
            direction += (alpha - y @ direction / sy) * s
        return direction

    def _cost(self) -> float:
        if self.risk.properties.singular:
            return 4 * self.risk.pass_cost() + 4 * MEMORY * self.risk.size
        return 4 * self.risk.pass_cost() + self.risk.hessian_cost() + self.risk.size**3 / 5

    def _explain(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection("Update rule", RULE)
        if not self.steps:
            return (rule,)
        heading = f"t = {number(self._step_size)}, with {count(len(self._pairs), 'step')} in memory"
        lines = step_table(self.risk, self._before.theta, self._before.gradient, self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *lines))


class LbfgsAcrossCorners(Lbfgs):
    """For an objective that an attack estimates. It takes every step, and reports its best θ.

    At a corner the gradient may point uphill, as it does at θ = 0 under a strong attack. So when
    a search fails, a short step is taken all the same, as in the subgradient method.
    """

    _n_failures = 0

    def _iterate(self) -> None:
        risk, before = self.risk, self._point
        if before.value <= VANISHED_LOSS * risk.loss_scale():
            return  # only the weights would grow
        self._step_size, after = wolfe(
            risk, before, self._direction(before.gradient), CORNER_TRIALS
        )
        if not self._step_size:
            self._pairs, self._n_failures = (), self._n_failures + 1
            self._step_size = CORNER_STEP / self._n_failures**0.5
            theta = before.theta + self._step_size * self._direction(before.gradient)
            after = Point(theta, risk.value(theta), risk.gradient(theta))
        self._point = after
        self._remember(before, after)
        if after.value < self.objective():
            self._before, self.theta, self.value = before, after.theta, after.value
