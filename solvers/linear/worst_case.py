"""Adversarial training of a linear model with one score, whose worst case has a formula.

Within ε an attacker can move every score by up to ε‖w‖_q, where q is the dual of their norm. The
worst is to lower the margin, or to enlarge the error, by all of it. The objective stays convex.
"""

from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints, spaced_rows
from ..common.norms import dual, lengths, steepest
from ..optimizers.adversarial.objective import AdversarialRisk
from ..optimizers.base import Optimizer
from ..optimizers.objective import EmpiricalRisk
from ..optimizers.optimum import is_quick_to_solve, solve_exactly
from .objective import LinearObjective
from .surface import CACHED_SCORES, MAX_SCORES, MIN_ROWS


class LinearWorstCase(AdversarialRisk):
    clean: LinearObjective
    approximation_warning = (
        "This fit is approximate: the worst-case loss has corners, which gradient steps circle. "
        "The optimizer auto solves it exactly."
    )

    def _worst_scores(self, thetas: Floats, rows: Ints | slice) -> tuple[Floats, Floats]:
        """Each θ's score of each row under attack, and the sign of its change."""
        design, adversary = self.clean.design, self.adversary
        scores, y = design.apply(thetas, design.X[rows]), design.y[rows]
        signs = 1 - 2 * y if self.problem.n_classes else np.where(scores >= y, 1.0, -1.0)
        shifts = lengths(design.unpack(thetas)[1] * adversary.term_reach, dual(adversary.norm))
        return scores + signs * shifts[:, None], signs

    def _mean_losses(self, thetas: Floats, rows: Ints | slice) -> Floats:
        scores, weights = self._worst_scores(thetas, rows)[0], self.relative_weight[rows]
        losses = self.clean.loss.values(scores[:, None], self.clean.design.targets[:, rows])
        return np.asarray(losses @ weights / weights.sum())

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return float(self._mean_losses(theta, slice(None))[0])

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        rows = spaced_rows(self.n_samples, max(MIN_ROWS, MAX_SCORES // len(thetas)))
        step = 1 + CACHED_SCORES // len(rows)
        parts = (thetas[first : first + step] for first in range(0, len(thetas), step))
        return np.concatenate([self._mean_losses(part, rows) for part in parts])

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        design, reach = self.clean.design, self.adversary.term_reach
        batch = slice(None) if rows is None else rows
        scores, signs = self._worst_scores(theta, batch)
        by_score = self.clean.loss.derivative(scores, design.targets[:, batch])
        by_score = by_score * self.relative_weight[batch] / scores.size
        move = reach * steepest(design.unpack(theta)[1] * reach, 1, self.adversary.norm)
        by_weight = by_score @ design.X[batch] + (by_score * signs).sum() * move
        return design.pack(by_score.sum(axis=1), by_weight)

    def gradient_for_update(self, theta: Floats, rows: Ints | None, t: int) -> Floats:
        return self.gradient(theta, rows)

    def pass_cost(self) -> float:
        return 2 * self.clean.pass_cost()

    def hessian_cost(self) -> float:
        return self.clean.hessian_cost()

    def optimum(self) -> Floats | None:
        solver = self._solver if is_quick_to_solve(self) else None
        is_finite = solver and not (self.properties.flattens and solver.objective() < 1e-6)
        return solver.position() if solver and is_finite else None

    def minimum(self) -> float | None:
        return self._solver.objective() if self._solver else None

    @cached_property
    def _solver(self) -> Optimizer[EmpiricalRisk] | None:
        return solve_exactly(self)

    def _notes_on_attack(self) -> list[str]:
        shift = "ε‖w‖" + {1.0: "₁", 2.0: "₂"}.get(dual(self.adversary.norm), "∞")
        effect = "lowers each margin" if self.problem.n_classes else "enlarges each error"
        exact = f"That {effect} by exactly {shift}, with w in the units of ε."
        return [super()._notes_on_attack()[0], exact]
