"""Coordinate descent for every penalty, stopped by the duality gap.

A round minimises a quadratic with the L1 penalty. For the squared loss that is the objective
itself, made once from the moments. Otherwise it is the local bowl of the weights that matter.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Predictor, Problem
from ..core.settings import Settings
from .bowl import Bowl
from .coordinate_kernels import add_rows
from .hessian import Hessian
from .newton import backtrack
from .objective import LinearObjective
from .passages import step_table
from .reuse import borrow_moments, further_along, has_moments, lend_moments
from .starts import starting_point
from .walker import Walker, too_large

PLAIN_ROUNDS = 8  # of one textbook sweep each, before the shortcuts begin
SWEEPS = 2
STRETCH = 1.2
FEW_TERMS = 200
MOST_MOMENT_TERMS = 4000
MOST_WORKING = 4000


def start(problem: Problem, settings: Settings) -> "CoordinateDescent":
    objective = borrow_moments(LinearObjective(problem, settings))
    with np.errstate(all="ignore"):
        theta = further_along(objective, starting_point(objective, settings))
        return (OnMoments if _wants_moments(objective, theta) else OnRows)(objective, theta)


def _wants_moments(objective: LinearObjective, theta: Floats) -> bool:
    """All pairs of terms are worth multiplying unless the lasso will leave most terms out."""
    if objective.loss.name != "squared" or objective.terms > MOST_MOMENT_TERMS:
        return False
    if has_moments(objective) or objective.terms <= FEW_TERMS:
        return True
    if objective.terms > 2 * objective.rows and objective.l1:
        return False
    if objective.problem.warm is not None:  # a path, along which they will serve again
        return True
    pulled = np.abs(objective.gradient(theta)) > objective.l1
    return bool(np.mean(pulled | (theta != 0)) > 0.25)


class CoordinateDescent(Walker[LinearObjective]):
    _value: float
    _gradient: Floats
    """Of the loss and the ridge, at θ."""
    _null_loss: float
    """The loss with no features, against which the gap is judged."""

    def __init__(self, objective: LinearObjective, theta: Floats) -> None:
        super().__init__(objective, objective.settings, theta)
        self._before = theta
        self._idle_rounds = 0

    @abstractmethod
    def _round(self) -> None:
        """Bring θ, the value and the gradient up to date."""

    def _step(self) -> None:
        self._before, before = self.theta, self._value
        self._round()
        idle = before - self._value <= 1e-15 * self._value
        self._idle_rounds = self._idle_rounds + 1 if idle else 0
        if (gap := self.gap()) <= self.tolerance * self._null_loss:
            self._converge(f"the duality gap is {number(gap, 2)}")
        elif self._idle_rounds >= 3:  # with no penalty there is no gap to measure
            self._converge("no weight can lower the objective any further")
        self._stop_if_separated(self._value)

    def gap(self) -> float:
        """A bound on how far the objective is above its minimum.

        The dual point is the rows' slopes, times a share s that makes it feasible. With ridge
        every s is feasible, so s = 1 is tried too.
        """
        goal = self.goal
        intercepts, weights = goal.unpack(self.theta)
        by_intercept, pulls = goal.unpack(self._gradient)
        pulls = pulls - 2 * goal.l2 * weights
        penalty = goal.penalty(self.theta)
        loss, along = max(self._value - penalty, 0), float(np.vdot(pulls, weights))
        strongest = float(np.abs(pulls).max())
        share = goal.l1 / strongest if strongest > goal.l1 else 1.0
        # For cross-entropy the first term is an upper bound, by convexity.
        gap = (1 - share) ** (2 if goal.loss.name == "squared" else 1) * loss + share * along
        if goal.l2:
            excess = np.maximum(np.abs(pulls) - goal.l1, 0)
            gap = min(gap, along + float(np.vdot(excess, excess)) / (4 * goal.l2))
        return max(gap + penalty, 0) + float(np.abs(by_intercept) @ (1 + np.abs(intercepts)))

    def _passages(self) -> Sequence[ExplanationSection]:
        lines = [
            "For each weight in turn, with gradient g and curvature h:",
            f"w ← soft(h·w − g, λ) / h,  λ = {number(self.goal.l1)}",
            "soft(z, λ) moves z towards zero by λ, and stops at zero.",
        ]
        if self.goal.loss.name != "squared":
            lines.append("Each round does this on the quadratic that matches the loss at θ.")
        lines.append("Later rounds sweep often, then solve for the non-zero weights at once.")
        rule = ExplanationSection("Update rule", tuple(lines))
        if not self.steps:
            return (rule,)
        zeros = int(np.sum(self.goal.unpack(self.theta)[1] == 0))
        heading = f"Duality gap {number(self.gap(), 3)}; weights at zero: {zeros:,}"
        worked = step_table(self.goal, self._before, self.goal.gradient(self._before), self.theta)
        return rule, ExplanationSection(f"Round {self.steps:,}", (heading, *worked))


class OnMoments(CoordinateDescent):
    """The squared loss. Centring takes the intercept out of the problem."""

    def __init__(self, objective: LinearObjective, theta: Floats) -> None:
        super().__init__(objective, theta)
        moments, weights = objective.moments, objective.unpack(theta)[1][0].copy()
        if not np.isfinite(moments.xx.trace() + moments.yy):
            raise too_large()
        gradient = 2 * (objective.l2 * weights - moments.xy)
        add_rows(moments.xx, 2 * weights, gradient)
        l1 = np.full(objective.terms, objective.l1)
        self._bowl = Bowl(moments.xx, 2.0, 2 * objective.l2, l1, gradient, weights)
        self._null_loss, self._value = moments.yy, np.inf
        self._gradient = objective.pack(np.zeros(1), gradient[None, :])
        self._sweeps_spent = 0
        watchable = objective.terms <= FEW_TERMS and objective.problem.warm is None
        self._plain_rounds = PLAIN_ROUNDS if watchable else 0

    def _round(self) -> None:
        goal, moments, bowl = self.goal, self.goal.moments, self._bowl
        if self.steps <= self._plain_rounds:
            bowl.sweep(1)
        else:
            bowl.sweep(SWEEPS, STRETCH)
            self._sweeps_spent += SWEEPS
            if bowl.jump(self._sweeps_spent):
                self._sweeps_spent = 0
        weights = bowl.weights
        self.theta = goal.pack(np.array([moments.intercept(weights)]), weights[None, :])
        self._gradient = goal.pack(np.zeros(1), bowl.gradient[None, :])
        smooth = moments.yy + float(weights @ (bowl.gradient / 2 - moments.xy))
        self._value = smooth + goal.l1 * float(np.abs(weights).sum())
        if not moments.is_accurate(self._value, weights):
            self._value = goal.value(self.theta)

    def objective(self) -> float:
        return self._value if self.steps else super().objective()

    def snapshot(self) -> Predictor:
        return lend_moments(self.goal, self.goal.predictor(self.theta))


class OnRows(CoordinateDescent):
    """Proximal Newton on a working set: for cross-entropy, and for a few of very many terms."""

    def __init__(self, objective: LinearObjective, theta: Floats) -> None:
        super().__init__(objective, theta)
        self._l1 = objective.penalties()[0]
        self._value, self._gradient = objective.value(theta), objective.gradient(theta)
        if not np.isfinite(self._value):
            raise too_large()
        if objective.loss.name == "squared":
            self._null_loss = float(np.var(objective.y))
        else:
            self._null_loss = float(np.log(objective.problem.n_classes))

    def _round(self) -> None:
        goal, before, working = self.goal, self.theta, self._working_set()
        if not len(working):
            return
        matrix = Hessian(goal, before).matrix(working)
        if not np.isfinite(matrix).all():
            raise too_large()
        # Far from the data the loss is flat, and its bowl would have no bottom.
        matrix[np.diag_indices_from(matrix)] += 1e-12 * self._mean_squares[working]
        bowl = Bowl(matrix, 1.0, 0.0, self._l1[working], self._gradient[working], before[working])
        for _ in range(3):
            bowl.sweep(8 * SWEEPS, STRETCH)
            bowl.jump(goal.rows // 10)  # the matrix itself cost about that much
        direction = np.zeros(goal.size)
        direction[working] = bowl.weights - before[working]
        fall = self._l1 @ (np.abs(before) - np.abs(before + direction)) - self._gradient @ direction
        share, self._value = backtrack(goal, before, self._value, direction, float(fall))
        self.theta = goal.level(before + share * direction) if share else before
        self._gradient = goal.gradient(self.theta)

    @cached_property
    def _mean_squares(self) -> Floats:
        goal = self.goal
        return goal.pack(np.ones(goal.outputs), np.tile(goal.mean_squares, (goal.outputs, 1)))

    def _working_set(self) -> Ints:
        """The weights in use, and as many again of those pulled hardest away from zero."""
        used = (self.theta != 0) | (self._l1 == 0)
        urge = np.abs(self._gradient + self._l1 * np.sign(self.theta)) - self._l1 * ~used
        size = min(MOST_WORKING, max(FEW_TERMS // 2, 2 * int(used.sum())))
        if used.sum() < 0.9 * MOST_WORKING:
            urge[used] = np.inf
        chosen = np.argsort(-urge, kind="stable")[:size]
        return np.sort(chosen[urge[chosen] > 0])

    def objective(self) -> float:
        return self._value
