"""A quadratic plus an L1 penalty, and two ways down it."""

from dataclasses import dataclass

import numpy as np

from ..common.data import Floats
from ..runtime.threads import single_threaded_blas
from .coordinate_kernels import add_rows, sweep

DAMPING = 1e-13
FREE_WORK = 3e7  # operations that are not worth counting


@dataclass(eq=False)
class Bowl:
    """The Hessian is factor·matrix + ridge·I, so that a shared matrix is never copied."""

    matrix: Floats
    factor: float
    ridge: float
    l1: Floats
    gradient: Floats
    """Of the quadratic, at `weights`."""
    weights: Floats

    def sweep(self, sweeps: int, stretch: float = 1.0) -> None:
        hessian = self.matrix, self.factor, self.ridge
        sweep(*hessian, self.l1, sweeps, stretch, self.gradient, self.weights)

    def jump(self, sweeps_spent: int) -> bool:
        """Solve for all non-zero weights at once, if that costs less than the sweeps have.

        While no sign changes the penalty is linear, so one linear system gives the bottom. If a
        weight would cross zero on the way, stop there, leave it out and solve again.
        """
        weights = self.weights
        free = np.flatnonzero((weights != 0) | (self.l1 == 0))
        free = free[self.factor * self.matrix[free, free] + self.ridge > 0]
        budget = FREE_WORK + 10 * sweeps_spent * len(weights) * len(free)
        if not 0 < len(free) ** 3 <= budget:
            return False
        hessian = self.factor * self.matrix[np.ix_(free, free)]
        scale = np.sqrt(hessian.diagonal() + self.ridge)
        hessian /= np.outer(scale, scale)
        np.fill_diagonal(hessian, 1 + DAMPING)
        start = weights.copy()
        pull = -(self.gradient + self.l1 * np.sign(weights))[free] / scale
        while len(free) and (budget := budget - len(free) ** 3) >= 0:
            try:
                with single_threaded_blas:
                    move = np.linalg.solve(hessian, pull) / scale
            except np.linalg.LinAlgError:
                break
            if not pull @ (move * scale) > 0:  # rounding has spoilt the matrix
                break
            crosses = (self.l1[free] > 0) & (weights[free] * move < 0)
            reach = np.where(crosses, -weights[free] / move, np.inf)
            share = min(1.0, reach.min())
            weights[free] += share * move
            if share == 1:
                break
            kept = reach > share
            weights[free[~kept]] = 0
            free, scale, pull = free[kept], scale[kept], (1 - share) * pull[kept]
            hessian = hessian[np.ix_(kept, kept)]
        change = weights - start
        self.gradient += self.ridge * change
        add_rows(self.matrix, self.factor * change, self.gradient)
        return True
