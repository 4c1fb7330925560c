"""SMO in progress on one dual problem, with its active set and its kernel cache."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.pausing import Work, in_background, slice_length
from . import smo
from .dual_problem import COPY_OPERATIONS, DualProblem, TrainingPoints
from .intercept import intercept
from .kernel_cache import empty_cache
from .kernel_function import kernel_operations
from .shrinking import ActiveSet

EPSILON = float(np.finfo(np.float64).eps)
CPU_CACHE_CELLS = 2**19
MEMORY_SLOWDOWN = 4  # of a step whose arrays do not fit in the processor's cache


class Solution(NamedTuple):
    """One dual problem after a completed step. Later steps do not change it."""

    steps: int
    rows: Ints
    beta: Floats
    intercept: float
    objective: float
    violation: float
    converged: bool
    n_shrunk: int
    last_update: smo.PairUpdate


class DualSolver:
    step_operations: float
    """The most work that one step may take: two new rows of the kernel matrix."""
    _violation: smo.Violation

    def __init__(
        self, dual: DualProblem, training: TrainingPoints, tolerance: float, cache_cells: int
    ) -> None:
        self._dual, self._training, self._tolerance = dual, training, tolerance
        self._steps, self._objective, self._last_update = 0, 0.0, smo.NO_UPDATE
        n_samples = len(dual.y)
        self._cache_memory = np.empty(min(max(cache_cells, 2 * n_samples), n_samples**2))
        self._active = ActiveSet(dual, training)
        self._start_on_active_set(n_open_slots=0, previous_m=0.0)

    def update_pairs(self, target_step: int) -> None:
        """Take steps up to the target, or until the active set is optimal."""
        taken, self._objective, self._violation, self._last_update = smo.optimise(
            self._active.variables,
            self._cache,
            self._violation,
            self._objective,
            self._dual.epsilon,
            self._tolerance,
            target_step - self._steps,
        )
        self._steps += taken

    def shrink(self) -> Work[None]:
        yield from in_background(self._shrink, self._gather_operations())
        yield

    def unshrink_if_optimal(self, target_step: int) -> Work[None]:
        """Check an optimal active set against all variables; if it fails, go on to the target."""
        if not (self._is_optimal() and self._active.n_shrunk):
            return
        operations = self._active.unshrink_operations() + self._gather_operations()
        yield from in_background(self._unshrink, operations)
        yield
        while self._steps < target_step and not self._is_optimal():
            self.update_pairs(min(target_step, self._steps + slice_length(self.step_operations)))
            yield

    def solution(self) -> Solution:
        return Solution(
            self._steps,
            self._dual.rows,
            self._active.all_multipliers(),
            intercept(self._active.variables, self._violation),
            self._objective,
            max(0.0, self._violation.m - self._violation.M),
            self._is_optimal(),
            self._active.n_shrunk,
            self._last_update,
        )

    def rounding_error(self) -> float:
        """Estimate the error in the gradient Kβ − y of a support vector, and so in the violation.

        Each term βₛ·K(xₛ, xₜ) is rounded, as is each update of βₛ, and |K(xₛ, xₜ)| ≤ √(Kₛₛ·Kₜₜ).
        """
        beta = self._active.all_multipliers()
        support = beta.nonzero()[0]
        if not len(support):
            return 0.0
        norms = np.sqrt(np.abs(self._training.diagonal[self._dual.rows[support]]))
        terms = np.abs(beta[support]) * norms
        roundings = 1 + self._steps / len(support)  # they add up like a random walk
        return float(EPSILON * norms.max() * np.hypot.reduce(terms) * np.sqrt(roundings))

    def _is_optimal(self) -> bool:
        return not self._violation.m - self._violation.M > self._tolerance

    def _shrink(self) -> None:
        if self._active.shrink(self._violation):
            self._start_on_active_set(self._cache.n_open[0], self._violation.m)

    def _unshrink(self) -> None:
        self._active.unshrink()
        self._start_on_active_set(self._cache.n_open[0], self._violation.m)

    def _start_on_active_set(self, n_open_slots: int, previous_m: float) -> None:
        training, v = self._training, self._active.variables
        self._cache = empty_cache(
            training.kernel.parameters,
            training.points,
            v.rows,
            training.diagonal,
            self._cache_memory,
            n_open_slots,
        )
        self._violation = smo.select_i(v, previous_m)

        n_features, n_samples = self._cache.columns.shape
        self.step_operations = n_samples * kernel_operations(n_features) / 2
        if n_samples * (n_features + len(v)) > CPU_CACHE_CELLS:
            self.step_operations *= MEMORY_SLOWDOWN

    def _gather_operations(self) -> int:
        n_features: int = self._training.points.shape[1]
        return COPY_OPERATIONS * len(self._dual.y) * n_features
