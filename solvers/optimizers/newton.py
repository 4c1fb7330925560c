"""Newton's method with Armijo backtracking: θ ← θ − t·H⁻¹g (Nocedal and Wright, chapter 3).

On a large problem, conjugate gradients find H⁻¹g without forming H (their section 7.1).
"""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from ..core.settings import Settings
from .base import require_no_l1
from .exact import ExactOptimizer
from .explanation import step_table
from .hessian import MAX_DENSE_SIZE, NewtonStep
from .line_search import armijo
from .objective import EmpiricalRisk
from .plugin_objective import objective_of
from .starting_point import starting_point
from .truncated_newton import TruncatedNewton

FIRST_PRODUCTS = 4  # what conjugate gradients are expected to take for the first step
RULE = (
    "g = the gradient, H = the Hessian: the matrix of second derivatives",
    "θ ← θ − t·H⁻¹g,  with t = 1, halved until J falls enough",
    "The squared loss is quadratic, so one step reaches its minimum.",
)


def start(problem: Problem, settings: Settings) -> "Newton":
    risk = objective_of(problem, settings)
    require_no_l1(risk)
    return Newton(risk, starting_point(risk))


class Newton(ExactOptimizer[EmpiricalRisk]):
    def __init__(self, risk: EmpiricalRisk, theta: Floats) -> None:
        super().__init__(risk, theta)
        self._before = self._gradient = self._direction = self.theta
        self._step_size = 0.0
        self._expected = np.inf
        """½gᵀH⁻¹g, half the squared Newton decrement: the decrease that H predicts."""
        self._stride = risk.hessian_stride()
        """On many rows a sample gives the Hessian nearly as well. The gradient is always exact."""
        self._truncated: TruncatedNewton | None = TruncatedNewton()
        """None once the steps are solved exactly."""
        self._n_products = 0
        """The products with H in the last step; 0 if it was solved exactly."""

    def _prepare(self) -> None:
        self._evaluate_start()

    def _iterate(self) -> None:
        risk, theta, value = self.risk, self.theta, self.objective()
        gradient = risk.gradient(theta)
        direction, expected, self._n_products = self._newton_step(gradient)
        self._direction = direction
        step_size, reached = armijo(risk, theta, value, direction, -float(gradient @ direction))
        if not step_size and expected > 1e-6 * abs(value) and not risk.properties.quadratic:
            direction = self._steepest_descent(gradient)
            step_size, reached = armijo(risk, theta, value, direction, 1e-9 * abs(value))
        self.theta, self.value = risk.canonical(theta + step_size * direction), reached

        self._before, self._gradient, self._step_size = theta, gradient, step_size
        self._test_convergence(expected, is_still=reached >= value)

    def _newton_step(self, gradient: Floats) -> NewtonStep:
        """Solve H·d = −g by conjugate gradients for as long as they are the cheaper way."""
        risk, hessian = self.risk, self.risk.hessian(self.theta, self._stride)
        if (self._n_products or FIRST_PRODUCTS) > risk.products_per_solve(self._stride):
            self._truncated = None
        if self._truncated is None:
            return hessian.newton_step(gradient)
        value, tolerance = self.objective(), self.stop.tolerance
        step, self._truncated = self._truncated.step(hessian, gradient, value, tolerance)
        return step

    def _steepest_descent(self, gradient: Floats) -> Floats:
        """The fallback direction, for where the objective is too flat to trust H."""
        return -gradient / (self.risk.lipschitz(self.risk.n_samples) or 1.0)

    def _test_convergence(self, expected: float, *, is_still: bool) -> None:
        # A sample underrates the decrement by at most the stride, unless it misses a direction
        # altogether, as conjugate gradients also may. A strong ridge rules that out.
        bound = self._stride * expected
        is_within = bound <= self.stop.tolerance * abs(self.objective())
        settled = is_still or (is_within and self._is_negligible(bound))
        has_matrix = self.risk.size <= MAX_DENSE_SIZE
        is_estimate = self._stride > 1 or (self._n_products > 0 and has_matrix)
        if settled and is_estimate and (is_still or not self.risk.has_strong_ridge()):
            self._stride, self._truncated = 1, None
        elif settled:
            self._end_at_standstill(
                np.inf if self.risk.lost_precision() else bound,
                "no step can lower the objective by more than the tolerance",
            )
        elif self._step_size < 1 or expected > self._expected / 2:
            self._stride = 1  # the sample has stopped being good enough
        self._expected = expected
        self._stop_if_separated()

    def last_step(self) -> Floats | None:
        return self._direction if self._expected <= 1e-9 * abs(self.objective()) else None

    def _cost(self) -> float:
        risk = self.risk
        return 4 * risk.pass_cost() + risk.hessian_cost() / self._stride + risk.size**3 / 5

    def _explain(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection("Update rule", RULE)
        if not self.steps:
            return (rule,)
        expected = f"expected decrease ½gᵀH⁻¹g = {number(self._expected)}"
        lines = step_table(self.risk, self._before, self._gradient, self.theta)
        heading = f"t = {number(self._step_size)}; {expected}"
        if self._n_products:
            products = count(self._n_products, "product")
            lines = (f"Conjugate gradients found H⁻¹g from {products} with H.", *lines)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *lines))
