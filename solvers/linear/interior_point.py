"""The hinge, absolute and Huber losses, minimised exactly by a primal-dual interior-point method.

Write each residual as r = ξ − s + q·u with ξ, s ≥ 0, at a cost of c⁺·ξ + c⁻·s + q·u²/2; see
`Residuals`. The bounds on s and ξ have the multipliers a = c⁻ + u and b = c⁺ − u. At the optimum
a·s = b·ξ = 0. Each iteration is a Newton step towards a·s = b·ξ = μ, for a smaller μ (Nocedal and
Wright, chapter 16).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from ..core.settings import Settings
from ..optimizers.exact import ExactOptimizer
from ..optimizers.explanation import step_table
from ..optimizers.hessian import is_ill_conditioned, solve_by_root, solve_symmetric
from ..optimizers.plugin_objective import objective_of
from .objective import LinearObjective
from .residuals import Residuals

MAX_TERMS = 2000
FRACTION_TO_BOUNDARY = 0.99
MAX_DUAL_ERROR = 1e-5  # of the largest gradient that the loss could have for a weight


def start(problem: Problem, settings: Settings) -> "InteriorPoint":
    if (n_terms := problem.design.shape[1]) > MAX_TERMS:
        raise InputError(
            f"The interior-point method takes up to {MAX_TERMS:,} terms, and there are "
            f"{n_terms:,}. Choose the optimizer adam, or use fewer terms."
        )
    risk = objective_of(problem, settings)
    assert isinstance(risk, LinearObjective)
    return InteriorPoint(risk, risk.starting_point())


class Iterate(NamedTuple):
    """The primal and dual variables of one output."""

    theta: Floats
    positives: Floats
    """a, b, s and ξ for each residual."""
    u: Floats
    """The derivative of each residual's loss."""
    step_size: float
    infeasibility: float
    """The fraction that is left of the starting error in ∇ridge = Σ u·x."""

    @property
    def gap(self) -> float:
        return float((self.positives[:2] * self.positives[2:]).sum())


def first_iterate(residuals: Residuals, theta: Floats) -> Iterate:
    r, middle = residuals.at(theta), (residuals.cost_above + residuals.cost_below) / 2
    slack = float(np.mean(np.abs(r))) or 1.0
    positives = np.stack([middle, middle, slack + np.maximum(-r, 0), slack + np.maximum(r, 0)])
    return Iterate(theta, positives, middle - residuals.cost_below, 0.5, 1.0)


def newton_step(residuals: Residuals, ridge: Floats, iterate: Iterate, *, by_qr: bool) -> Iterate:
    theta, (a, b, s, xi), u, q = iterate.theta, iterate.positives, iterate.u, residuals.q
    # After a short step, aim nearer the central path; after a full one, nearer the optimum.
    mu = max(0.05, 0.7 * (1 - iterate.step_size) ** 2) * (a @ s + b @ xi) / (2 * len(a))
    d = 1 / (xi / b + s / a + q)
    wanted = residuals.at(theta) - q * u + mu / a - mu / b
    rhs = residuals.transpose(u + d * wanted) - ridge * theta
    if by_qr:
        direction = solve_by_root(residuals.gram_root(d, ridge), rhs)
    else:
        direction = solve_symmetric(residuals.gram(d) + np.diag(ridge), rhs)

    da = d * (wanted - residuals.explained(direction))
    changes = np.stack([da, -da, (mu - s * da) / a - s, (mu + xi * da) / b - xi])
    to_boundary = float(np.max(-changes / iterate.positives))
    t = FRACTION_TO_BOUNDARY / max(FRACTION_TO_BOUNDARY, to_boundary)
    positives = iterate.positives + t * changes
    return Iterate(theta + t * direction, positives, u + t * da, t, iterate.infeasibility * (1 - t))


class InteriorPoint(ExactOptimizer[LinearObjective]):
    def _prepare(self) -> None:
        design, zeros = self.risk.design, np.zeros(self.risk.design.width)
        self._residuals = [Residuals.of(self.risk, output) for output in range(design.n_outputs)]
        self._iterates = [first_iterate(residuals, zeros) for residuals in self._residuals]
        self._before = self.theta
        # A perfect fit has the objective 0, of which no gap is a small fraction.
        self._largest = 1e3 * self.risk.loss_scale()
        self._negligible = 1e-7 * min(self._evaluate_start() or 1.0, self._largest)
        self.value = None
        self._ridge, first = 2 * self.risk.l2[: design.width], self._residuals[0]
        self._by_qr = is_ill_conditioned(first.gram(first.cost_above) + np.diag(self._ridge))

    def _iterate(self) -> None:
        tolerance = max(self.stop.tolerance, 1e-13)  # beyond that, rounding would undo the fit
        size = max(min(self.objective(), self._largest), self._negligible)
        max_gap = tolerance * size / len(self._iterates)
        done = [each.gap <= max_gap and each.infeasibility <= tolerance for each in self._iterates]
        self._iterates = [
            iterate if is_done else newton_step(residuals, self._ridge, iterate, by_qr=self._by_qr)
            for iterate, residuals, is_done in zip(
                self._iterates, self._residuals, done, strict=True
            )
        ]
        self._before, self.theta = self.theta, np.concatenate([e.theta for e in self._iterates])
        if all(done):
            self._round_to_zero(tolerance)
            if self._is_dual_feasible(tolerance):
                self._converge(f"the duality gap is {number(self._gap(), 2)}")
            else:
                self._stall()

    def _is_dual_feasible(self, tolerance: float) -> bool:
        """The gap is a bound only if ∇ridge = Σ u·x, which a step that was not exact can break."""
        design, fraction = self.risk.design, max(10 * tolerance, MAX_DUAL_ERROR)
        # Where powers cancel, the weights may be so large that only a penalty bounds the harm.
        sizes = np.sqrt(design.mean_squares) * (self.risk.lost_precision() is None)
        sizes = design.pack(np.ones(1), sizes[None, :])
        # The lasso absorbs an error e that is far below l1, and the ridge at a cost of e²/(4·l2).
        absorbed = fraction * self.risk.l1[: design.width]
        absorbed += np.sqrt(self._ridge * tolerance * self.objective())
        for residuals, iterate in zip(self._residuals, self._iterates, strict=True):
            error = np.abs(residuals.transpose(iterate.u) - self._ridge * iterate.theta)
            max_gradient = residuals.cost_above[: design.n_samples].sum() * sizes
            if (error > fraction * max_gradient + absorbed).any():
                return False
        return True

    def _round_to_zero(self, tolerance: float) -> None:
        """The iterates never touch a bound, so the lasso's zeros arrive as tiny weights."""
        if self.risk.has_l1:
            design, value = self.risk.design, self.objective()
            is_hinge = bool(self.risk.problem.n_classes)
            error = 1.0 if is_hinge else design.mean(np.abs(design.apply(self.theta) - design.y))
            sizes = design.pack(np.full(1, np.inf), np.sqrt(design.mean_squares)[None, :])
            sizes = np.tile(sizes, design.n_outputs)
            rounded = np.where(np.abs(self.theta) * sizes < 1e-6 * error, 0.0, self.theta)
            if self.risk.value(rounded) <= (1 + 10 * tolerance) * value:
                self.theta = rounded

    def _gap(self) -> float:
        return sum(iterate.gap for iterate in self._iterates)

    def _cost(self) -> float:
        design = self.risk.design
        return 10 * self.risk.pass_cost() + self.risk.hessian_cost() + design.width**3

    def _explain(self) -> Sequence[ExplanationSection]:
        if self.risk.problem.n_classes:
            box = 1 / (2 * self.risk.settings.penalty.ridge)
            lines = [
                "Each row has a multiplier a, and a distance s beyond the margin.",
                "At the optimum a·s = 0: only rows on or inside the margin count.",
                f"This is the linear-kernel SVM with C = 1/(2α) = {number(box)}.",
            ]
        else:
            lines = [
                "Each row has a multiplier a, and a distance s below the fit.",
                "At the optimum a·s = 0: a row's influence is bounded, whatever its error.",
            ]
        lines.insert(2, "Each iteration is a Newton step towards a·s = μ, and lowers μ.")
        rule = ExplanationSection("Update rule", tuple(lines))
        if not self.steps:
            return (rule,)
        heading = f"Duality gap {number(self._gap(), 3)}"
        worked = step_table(self.risk, self._before, self.risk.gradient(self._before), self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *worked))
