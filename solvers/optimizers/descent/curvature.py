"""The curvature of an objective and the size of its weights, which set the learning rate.

An objective that does not state them is measured: a short pilot run of L-BFGS finds where descent
is heading, and power iteration on differences of the gradient finds the curvature there.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...common.data import Floats, Ints
from ...core.contract import Predictor
from ..lbfgs import Lbfgs
from ..objective import EmpiricalRisk, single_row_fraction
from ..starting_point import starting_point

PILOT_STEPS = 25
POWER_ITERATIONS = 8
SAMPLED_ROWS = 100


class WithoutL1(EmpiricalRisk):
    """An objective less its L1 penalty, in whose corners L-BFGS would stick."""

    def __init__(self, whole: EmpiricalRisk) -> None:
        super().__init__(whole.problem, whole.settings, np.zeros(whole.size), whole.l2)
        self._whole = whole

    def names(self) -> Sequence[str]:
        return self._whole.names()

    def value(self, theta: Floats) -> float:
        return self._whole.value(theta) - float(self._whole.l1 @ np.abs(theta))

    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        return self._whole.gradient(theta, rows)

    def predictor(self, theta: Floats) -> Predictor:
        return self._whole.predictor(theta)

    def pass_cost(self) -> float:
        return self._whole.pass_cost()


class Curvature:
    def __init__(self, objective: EmpiricalRisk) -> None:
        self.objective = objective

    def lipschitz(self, batch_size: int) -> float:
        if (bound := self.objective.lipschitz(batch_size)) is not None:
            return bound
        fraction = single_row_fraction(self.objective.n_samples, batch_size)
        of_one_row = fraction * self._of_single_rows if fraction else 0.0
        return (1 - fraction) * self._of_all_rows + of_one_row

    def weight_scale(self) -> float:
        return self.objective.weight_scale() or self._distance / self.objective.size**0.5

    def cost(self) -> float:
        """Roughly the operations that finding these may take."""
        if self.objective.knows_curvature:
            return 4 * self.objective.pass_cost() + self.objective.hessian_cost()
        return self.objective.pass_cost() * (8 * PILOT_STEPS + SAMPLED_ROWS)

    @cached_property
    def pilot(self) -> tuple[Floats, Floats]:
        """Where the pilot run began and ended."""
        start = starting_point(self.objective)
        run = Lbfgs(WithoutL1(self.objective) if self.objective.has_l1 else self.objective, start)
        run.run_to_end(PILOT_STEPS)
        return start, run.position()

    @cached_property
    def _distance(self) -> float:
        start, end = self.pilot
        return float(np.linalg.norm(end - start)) or 1.0

    @cached_property
    def _of_all_rows(self) -> float:
        """The full-batch curvature. A piecewise linear loss shows it only along the pilot run."""
        start, end = self.pilot
        change = self.objective.gradient(end) - self.objective.gradient(start)
        on_the_way = float(np.linalg.norm(change)) / self._distance
        return self._largest(None, POWER_ITERATIONS) or on_the_way

    @cached_property
    def _of_single_rows(self) -> float:
        n_samples = self.objective.n_samples
        rows = np.random.default_rng(0).choice(n_samples, min(n_samples, SAMPLED_ROWS), False)
        found = [self._largest(row, 2) for row in rows[:, None]]
        return max(self._of_all_rows, *found)

    def _largest(self, rows: Ints | None, iterations: int) -> float:
        """The largest eigenvalue of the Hessian of these rows' loss, where the pilot ended.

        Across a corner a short difference has no bound, so there it is as long as the pilot's way.
        """
        theta, gradient = self.pilot[1], self.objective.gradient
        h = self._distance * (1e-3 if self.objective.properties.smooth else 1)
        here, largest = gradient(theta, rows), 0.0
        vector = np.random.default_rng(0).standard_normal(len(theta))
        while iterations and h:
            product = (gradient(theta + h * vector / np.linalg.norm(vector), rows) - here) / h
            if not np.isfinite(length := float(np.linalg.norm(product))):
                h /= 1000
            elif length == 0:
                break
            else:
                vector, largest, iterations = product, length, iterations - 1
        return largest
