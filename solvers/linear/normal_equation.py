"""The closed form as a run of one step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection, Weights
from ..core.contract import Predictor, Problem, Termination
from ..core.settings import Settings
from ..runtime.clock import compiling
from .least_squares import Solution, raw_scaling, solve
from .objective import LinearObjective
from .passages import table
from .reuse import borrow_moments, lend_moments
from .walker import Walker

MOST_LOST_TO_CORRELATION = 1e3
MOST_LOST_IN_THE_INTERCEPT = 1e4


def start(problem: Problem, settings: Settings) -> "NormalEquation":
    return NormalEquation(borrow_moments(LinearObjective(problem, settings)))


class NormalEquation(Walker[LinearObjective]):
    """Half a solve is worth nothing, so the work is done at the start, where Ctrl-C is prompt."""

    @np.errstate(all="ignore")
    def __init__(self, objective: LinearObjective) -> None:
        super().__init__(objective, objective.settings, np.zeros(objective.size))
        self._solution = solution = solve(objective)
        self._answer = objective.pack(np.array([solution.intercept]), solution.weights[None, :])
        self._own: Weights | None = None
        if not np.isfinite(self._answer).all():
            raise InputError("The weights overflow. Set features.scale, or rescale the target.")
        if solution.root is not None and self._has_lost_digits(solution):
            with compiling:
                from .refinement import refine  # ordinary data never pays for importing Numba
            self._answer, self._own = refine(objective, solution) or (self._answer, None)

    def _step(self) -> None:
        self.theta = self._answer
        self.ending = Termination("converged", "Solved exactly, in closed form.")

    def _has_lost_digits(self, solution: Solution) -> bool:
        if solution.inflation > MOST_LOST_TO_CORRELATION:
            return True
        shift, spread = raw_scaling(self.goal)
        parts = (solution.x_mean + shift / spread) * solution.weights
        cancelled, intercept = np.abs(parts).sum(), abs(solution.y_mean - parts.sum())
        if cancelled < 1e-3 * np.sqrt(self.goal.moments.yy):
            return False  # centred data, whose intercept is as good as zero
        return bool(solution.inflation * cancelled > MOST_LOST_IN_THE_INTERCEPT * intercept)

    def objective(self) -> float:
        if self.steps and self._solution.inflation < MOST_LOST_TO_CORRELATION:
            moments, weights = self.goal.moments, self._solution.weights
            value = moments.yy - float(moments.xy @ weights)  # true at the optimum only
            if moments.is_accurate(value, weights):
                return value
        return super().objective()

    def snapshot(self) -> Predictor:
        own = self._own if self.steps else None
        return lend_moments(self.goal, replace(self.goal.predictor(self.theta), own=own))

    def warnings(self) -> Sequence[str]:
        if not self.steps or self._solution.rank == self.goal.terms:
            return ()
        wide = self.goal.size > self.goal.rows
        cause = "There are more weights than rows" if wide else "The terms are linearly dependent"
        return (
            f"{cause} (rank {self._solution.rank:,} of {count(self.goal.terms, 'term')}), so many "
            "fits are equally good; this is the one of least norm. Drop terms, or add ridge.",
        )

    def _passages(self) -> Sequence[ExplanationSection]:
        goal, solution = self.goal, self._solution
        matrix = "XᵀX + α·A" if goal.l2 else "XᵀX"
        lines = ["The gradient is zero where", f"({matrix}) θ = Xᵀy,  so  θ = ({matrix})⁻¹ Xᵀy"]
        if goal.l2:
            lines.append("A is the identity, with 0 for the intercept.")
        rule = ExplanationSection(
            "Normal equation", (*lines, "For n terms it costs about m·n² + n³.")
        )
        if not self.steps:
            return (rule,)
        lines = [f"Solved by {solution.method}: rank {solution.rank:,} of {goal.terms:,}."]
        if self._own:
            lines.append("Then refined against the raw columns, in 32-digit arithmetic.")
        elif solution.inflation < np.inf:
            lines.append(f"Largest variance inflation factor: {number(solution.inflation, 3)}.")
        right_side = goal.rows * goal.gather(goal.targets)
        columns = {"Xᵀy": right_side, "θ": self.theta, "gradient": goal.gradient(self.theta)}
        return rule, ExplanationSection("The solution", (*lines, *table(goal.names(), columns)))
