"""Coordinate descent, stopped by the duality gap (Friedman, Hastie and Tibshirani, 2010).

A round minimises a quadratic with the L1 penalty: the objective itself if it is quadratic, and
otherwise its local approximation among the weights that matter.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ...common.data import Floats, Ints
from ...common.formatting import number
from ...core.capabilities import ExplanationSection
from ...core.contract import Problem
from ...core.settings import Settings
from ..conditioning import too_large
from ..exact import ExactOptimizer
from ..explanation import step_table
from ..line_search import armijo
from ..objective import EmpiricalRisk
from ..optimality import remaining_decrease
from ..plugin_objective import objective_of
from ..starting_point import starting_point
from .l1_quadratic import move_to, solve_active_set, sweep
from .quadratic_form import HasQuadraticForm, L1Quadratic

PLAIN_ROUNDS = 8  # of one textbook sweep each, before the shortcuts begin
MAX_PLAIN_WEIGHTS = 200
SWEEPS = 2
RELAXATION = 1.2
MIN_WORKING_SET, MAX_WORKING_SET = 100, 4000


@np.errstate(all="ignore")
def start(problem: Problem, settings: Settings) -> "CoordinateDescent":
    risk = objective_of(problem, settings)
    theta = starting_point(risk)
    if isinstance(risk, HasQuadraticForm) and risk.prefers_quadratic_form(theta):
        return GramCoordinateDescent(risk, theta)
    return ProximalNewton(risk, theta)


class CoordinateDescent(ExactOptimizer[EmpiricalRisk]):
    _gradient: Floats
    """The gradient of the loss and the ridge at θ."""
    _expected_decrease = np.inf
    """Replaces the duality gap, for an objective that offers none."""

    def _prepare(self) -> None:
        self._before, self._null_loss = self.theta, self.risk.null_loss()
        self._idle_rounds = 0

    @abstractmethod
    def _round(self) -> None:
        """Bring θ, the value and the gradient up to date."""

    def _iterate(self) -> None:
        self._before, before = self.theta, np.inf if self.value is None else self.value
        self._round()
        idle = before - self.objective() <= 1e-15 * abs(self.objective())
        self._idle_rounds = self._idle_rounds + 1 if idle else 0
        gap = self.gap()
        if gap is not None and gap <= self.stop.tolerance * self._null_loss:
            self._converge(f"the duality gap is {number(gap, 2)}")
        elif gap is None and self._expected_decrease <= self.stop.tolerance * abs(before):
            if self._is_negligible(remaining := self._remaining(gap)) or idle:
                reason = "no step can lower the objective by more than the tolerance"
                self._end_at_standstill(remaining, reason)
        elif self._idle_rounds >= 3 and self.stop.tolerance:
            reason = "no weight can lower the objective any further"
            self._end_at_standstill(self._remaining(gap), reason)
        self._stop_if_separated()

    def _remaining(self, gap: float | None) -> float:
        """The gap; or Newton's decrement, since with little or no penalty the gap stays open."""
        if gap is not None and self._is_negligible(gap):
            return gap
        return remaining_decrease(self.risk, self.theta)

    def gap(self) -> float | None:
        return self.risk.duality_gap(self.theta, self.objective(), self._gradient)

    def _explain(self) -> Sequence[ExplanationSection]:
        lines = [
            "For each weight in turn, with gradient g and curvature h:",
            f"w ← soft(h·w − g, λ) / h,  λ = {number(self.risk.l1.max())}",
            "soft(z, λ) moves z towards zero by λ, and stops at zero.",
        ]
        if not self.risk.properties.quadratic:
            lines.append("Each round does this on the quadratic that matches the loss at θ.")
        lines.append("Later rounds sweep often, then solve for the non-zero weights at once.")
        rule = ExplanationSection("Update rule", tuple(lines))
        if not self.steps:
            return (rule,)
        heading = f"Weights at zero: {np.count_nonzero(self.theta == 0):,}"
        if (gap := self.gap()) is not None:
            heading += f"; duality gap {number(gap, 3)}"
        worked = step_table(self.risk, self._before, self.risk.gradient(self._before), self.theta)
        return rule, ExplanationSection(f"Round {self.steps:,}", (heading, *worked))


class GramCoordinateDescent(CoordinateDescent):
    """Coordinate descent on a quadratic objective, whose Gram matrix is computed once."""

    @property
    def _quadratic(self) -> HasQuadraticForm:
        assert isinstance(self.risk, HasQuadraticForm)
        return self.risk

    def _prepare(self) -> None:
        self._form = self._quadratic.quadratic_form()
        move_to(self._form, self._quadratic.weights_of(self.theta))
        super()._prepare()
        self._sweeps_spent = 0
        shows_sweeps = len(self._form.l1) <= MAX_PLAIN_WEIGHTS and self.risk.problem.warm is None
        self._plain_rounds = PLAIN_ROUNDS if shows_sweeps else 0

    def _round(self) -> None:
        if self.steps <= self._plain_rounds:
            sweep(self._form, 1)
        else:
            sweep(self._form, SWEEPS, RELAXATION)
            self._sweeps_spent += SWEEPS
            if solve_active_set(self._form, self._sweeps_spent):
                self._sweeps_spent = 0
        self.theta, self.value, self._gradient = self._quadratic.read_quadratic_form(self._form)

    def _changes_basis(self) -> bool:
        return not self.risk.has_l1  # the lasso allows only centring, which the Gram matrix has

    def _cost(self) -> float:
        size = self.risk.size
        if not self.is_prepared:
            return self.risk.hessian_cost() if self.risk.problem.warm_state is None else size**2
        optimality_test = self.risk.hessian_cost() + size**3 if self._idle_rounds >= 2 else 0
        return (SWEEPS + self._sweeps_spent / 2) * size**2 + optimality_test

    def warm_state(self) -> object:
        return self._quadratic.warm_state(self.theta) if self.is_prepared else None


class ProximalNewton(CoordinateDescent):
    """Proximal Newton on a working set, for any smooth loss (Yuan, Ho and Lin, 2012)."""

    def _prepare(self) -> None:
        self._evaluate_start()
        self._gradient = self.risk.gradient(self.theta)
        super()._prepare()

    def _round(self) -> None:
        risk, theta, working = self.risk, self.theta, self._working_set()
        direction = np.zeros(risk.size)
        if len(working):
            direction[working] = self._minimise_approximation(working) - theta[working]
        l1_decrease = risk.l1 @ (np.abs(theta) - np.abs(theta + direction))
        decrease = self._expected_decrease = float(l1_decrease - self._gradient @ direction)
        step_size, self.value = armijo(risk, theta, self.objective(), direction, decrease)
        if step_size:
            self.theta = risk.canonical(theta + step_size * direction)
            self._gradient = risk.gradient(self.theta)

    def _minimise_approximation(self, working: Ints) -> Floats:
        matrix = self.risk.hessian(self.theta).damped_matrix(working)
        if not np.isfinite(matrix).all():
            raise too_large()
        here = self.theta[working], self._gradient[working]
        form = L1Quadratic(matrix, 1.0, 0.0, self.risk.l1[working], *here)
        for _ in range(3):
            sweep(form, 8 * SWEEPS, RELAXATION)
            solve_active_set(form, self.risk.n_samples // 10)  # the matrix cost about that much
        return form.weights

    def _working_set(self) -> Ints:
        """The weights in use, and as many again of those that most violate the KKT conditions."""
        l1 = self.risk.l1
        used = (self.theta != 0) | (l1 == 0)
        kkt_violation = np.abs(self._gradient + l1 * np.sign(self.theta)) - l1 * ~used
        size = min(MAX_WORKING_SET, max(MIN_WORKING_SET, 2 * int(used.sum())))
        if used.sum() < 0.9 * MAX_WORKING_SET:
            kkt_violation[used] = np.inf
        chosen = np.argsort(-kkt_violation, kind="stable")[:size]
        return np.sort(chosen[kkt_violation[chosen] > 0])

    def _cost(self) -> float:
        return 4 * self.risk.pass_cost() + self.risk.hessian_cost() + self.risk.size**3 / 5
