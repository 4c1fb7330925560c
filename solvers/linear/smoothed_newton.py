"""Exact adversarial training of a linear model: Newton's method, as the corners are sharpened.

The minimum of the smoothed objective is a lower bound on the true one. So the true value, less
that minimum, is a gap that bounds how much is left to gain.
"""

from collections.abc import Sequence

import numpy as np

from ..common.errors import InputError
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem
from ..core.settings import Settings
from ..optimizers.base import VANISHED_LOSS, Optimizer
from ..optimizers.conditioning import refuse_tiny_values
from ..optimizers.explanation import step_table
from ..optimizers.hessian import dense_newton_step
from ..optimizers.line_search import MAX_TRIALS
from ..optimizers.plugin_objective import objective_of
from .interior_point import MAX_TERMS
from .smoothing import SmoothedObjective
from .worst_case import LinearWorstCase

SHRINK, MIN_WIDTH = 0.2, 1e-13
SUFFICIENT_DECREASE = 0.25  # a step that overshoots a corner gains less of what it promised
CENTRED = 0.01  # the expected decrease, as a fraction of what one row's corner is worth
RULE = (
    "The worst-case loss has corners, which are rounded over a width μ.",
    "θ ← θ − t·H⁻¹g on the rounded loss,  with t halved until it falls enough",
    "At its minimum μ shrinks. That minimum is a lower bound on J.",
)


def start(problem: Problem, settings: Settings) -> "SmoothedNewton":
    risk = objective_of(problem, settings)
    if not isinstance(risk, LinearWorstCase) or problem.design.shape[1] > MAX_TERMS:
        raise InputError(
            f"smoothed-newton takes up to {MAX_TERMS:,} terms, all of degree 1, and there are "
            f"{problem.design.shape[1]:,}. Choose the optimizer lbfgs, or use fewer terms."
        )
    refuse_tiny_values(problem)
    return SmoothedNewton(risk, risk.starting_point())


class SmoothedNewton(Optimizer[LinearWorstCase]):
    def _prepare(self) -> None:
        self._evaluate_start()
        self._smoothed = SmoothedObjective(self.risk)
        self._point, self._before = np.zeros(self.risk.size), self.theta
        self._width = 1.0
        """μ, as a fraction of the size of a score."""
        self._lower_bound = 0.0

    def _iterate(self) -> None:
        risk, smoothed, point = self.risk, self._smoothed, self._point
        mu, scale = self._width * smoothed.score_size, risk.loss_scale()
        gradient, hessian = smoothed.derivatives(point, mu)
        direction, expected, _ = dense_newton_step(hessian, gradient)
        value, step_size = smoothed.value(point, mu), 1.0
        slope = SUFFICIENT_DECREASE * float(gradient @ direction)
        for _ in range(MAX_TRIALS):
            reached = smoothed.value(point + step_size * direction, mu)
            if reached <= value + step_size * slope:
                self._point = point + step_size * direction
                break
            step_size /= 2
        self._before, self.theta = self.theta, smoothed.theta(self._point)
        self.value = risk.value(self.theta)

        # Newton's estimate of the decrease holds only once it is small beside the corners.
        is_still = not reached < value
        if is_still or expected <= CENTRED * self._width * scale / risk.n_samples:
            self._lower_bound = max(0.0, min(value, reached) - 2 * expected)
            self._width = max(SHRINK * self._width, MIN_WIDTH)
            self._test_gap(is_still=is_still)
        elif not self.value:
            self._converge(self._reason())

    def _test_gap(self, *, is_still: bool) -> None:
        tolerance, scale = self.stop.tolerance, self.risk.loss_scale()
        allowed = tolerance * min(self.objective(), scale) + 1e-3 * tolerance * scale
        if self._gap() <= allowed:
            self._round_to_zero(self._lower_bound + allowed)
            self._converge(self._reason())
        elif is_still and self._width == MIN_WIDTH:
            self._stall()

    def _round_to_zero(self, max_value: float) -> None:
        """The corners hold some weights at zero, which the rounded loss leaves tiny."""
        is_tiny = np.abs(self._point) < 1e-5 * self._smoothed.score_size
        theta = self._smoothed.theta(np.where(is_tiny, 0.0, self._point))
        if (value := self.risk.value(theta)) <= max_value:
            self.theta, self.value = theta, value

    def _reason(self) -> str:
        if self.risk.problem.n_classes and self.objective() < VANISHED_LOSS:
            return "no training row can be moved across the boundary, and the loss has vanished"
        return f"the objective is within {number(self._gap(), 2)} of a lower bound"

    def _gap(self) -> float:
        return max(0.0, self.objective() - self._lower_bound)

    def _cause_of_stall(self) -> Diagnosis:
        message = f"Rounding errors leave a gap of {number(self._gap(), 2)} to the lower bound."
        return Diagnosis(message, {"stop.tolerance": 100 * self.stop.tolerance})

    def cost(self) -> float:
        return 20 * self.risk.pass_cost() + self.risk.hessian_cost() + self.risk.size**3

    def _explain(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection("Update rule", RULE)
        if not self.steps:
            return (rule,)
        mu = self._width * self._smoothed.score_size
        heading = f"μ = {number(mu, 3)}; J is within {number(self._gap(), 3)} of its minimum"
        worked = step_table(self.risk, self._before, self.risk.gradient(self._before), self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *worked))
