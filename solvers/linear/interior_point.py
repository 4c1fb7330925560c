"""The hinge loss with ridge, solved exactly by a primal-dual interior-point method.

Minimise l2·‖w‖² + Σ cᵢ·ξᵢ with yᵢ·θᵀxᵢ + ξᵢ − 1 = sᵢ ≥ 0 and ξᵢ ≥ 0. The two constraints have
multipliers a and b with a + b = c, and at the optimum a·s = b·ξ = 0. Each iteration is a Newton
step towards a·s = b·ξ = μ, for a smaller μ.
"""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from ..core.settings import Settings
from .hessian import solve_symmetric, weighted_gram
from .objective import LinearObjective
from .passages import step_table
from .walker import Walker

MOST_TERMS = 2000
TO_THE_WALL = 0.99  # the share of the way to a constraint that a step may go


def start(problem: Problem, settings: Settings) -> "InteriorPoint":
    if (terms := problem.design.shape[1]) > MOST_TERMS:
        raise InputError(
            f"The exact linear SVM takes up to {MOST_TERMS:,} terms, and there are {terms:,}. "
            "Choose the optimizer adam, or the model svm."
        )
    return InteriorPoint(LinearObjective(problem, settings))


class InteriorPoint(Walker[LinearObjective]):
    def __init__(self, objective: LinearObjective) -> None:
        super().__init__(objective, objective.settings, np.zeros(objective.size))
        self._signs = 2 * objective.targets - 1
        costs = np.maximum(objective.weighted(np.ones_like(self._signs)), 1e-14) / objective.rows
        ones = np.ones_like(costs)
        self._positives = np.stack([costs / 2, costs / 2, ones, 2 * ones], axis=1)
        """For each output: a, b, s and ξ."""
        self._shares = np.full(objective.outputs, 0.5)
        self._imbalance = np.ones(objective.outputs)
        """What is left of the starting error in 2·l2·w = Σ a·y·x."""
        self._before = self.theta

    def _step(self) -> None:
        self._before, table = self.theta, self.theta.reshape(self.goal.outputs, -1).copy()
        enough = max(self.tolerance, 1e-13)  # beyond that, rounding would undo the fit
        unsettled = (self._gaps() > enough * self.objective() / len(table)) | (
            self._imbalance > enough
        )
        for output in np.flatnonzero(unsettled):
            table[output] += self._newton_step(int(output), table[output])
        self.theta = table.ravel()
        if not unsettled.any():
            self._converge(f"the duality gap is {number(self._gaps().sum(), 2)}")

    def _gaps(self) -> Floats:
        gaps: Floats = (self._positives[:, :2] * self._positives[:, 2:]).sum(axis=(1, 2))
        return gaps

    def _newton_step(self, output: int, theta: Floats) -> Floats:
        goal, signs, positives = self.goal, self._signs[output], self._positives[output]
        a, b, s, xi = positives
        # After a short step, aim nearer the middle; after a full one, nearer the optimum.
        mu = max(0.05, 0.7 * (1 - self._shares[output]) ** 2) * (a @ s + b @ xi) / (2 * goal.rows)
        ridge = 2 * goal.l2 * goal.penalised[: len(theta)]
        ease = 1 / (xi / b + s / a)
        wanted = 1 - signs * goal.apply(theta, goal.X)[0] + mu / a - mu / b
        pull = signs * (a + ease * wanted)
        pull = goal.pack(pull.sum(keepdims=True), pull[None, :] @ goal.X) - ridge * theta
        move = solve_symmetric(weighted_gram(goal.X, ease, goal.intercept) + np.diag(ridge), pull)

        da = ease * (wanted - signs * goal.apply(move, goal.X)[0])
        changes = np.stack([da, -da, (mu - s * da) / a - s, (mu + xi * da) / b - xi])
        share = TO_THE_WALL / max(TO_THE_WALL, float(np.max(-changes / positives)))
        positives += share * changes
        self._shares[output] = share
        self._imbalance[output] *= 1 - share
        return share * move

    def _passages(self) -> Sequence[ExplanationSection]:
        rule = ExplanationSection(
            "Update rule",
            (
                "Each row has a multiplier a, and a distance s beyond the margin.",
                "At the optimum a·s = 0: only rows on or inside the margin count.",
                "Each iteration is a Newton step towards a·s = μ, and lowers μ.",
                f"This is the linear-kernel SVM with C = 1/(2α) = {number(self._box)}.",
            ),
        )
        if not self.steps:
            return (rule,)
        heading = f"Duality gap {number(self._gaps().sum(), 3)}"
        worked = step_table(self.goal, self._before, self.goal.gradient(self._before), self.theta)
        return rule, ExplanationSection(f"Iteration {self.steps:,}", (heading, *worked))

    @property
    def _box(self) -> float:
        return 1 / (2 * self.goal.l2 * self.goal.rows)
