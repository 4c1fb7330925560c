"""SMO in progress on one dual problem, and the choice of the subproblem that it works on."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.pausing import checkpoint, slice_length
from . import smo
from .dual_problem import DualProblem, TrainingPoints
from .intercept import intercept
from .kernel_cache import CacheMemory, RowSource, row_source
from .kernel_function import RbfKernel, kernel_operations
from .subproblems import Subproblems, active_set, chunk
from .whole_matrix import NO_MATRIX, WholeMatrix, whole_matrix

EPSILON = float(np.finfo(np.float64).eps)
SHRINK_INTERVAL = 1000
"""Subproblems change at steps that the problem alone decides, so a run's pace has no effect."""
CHUNK_SIZE = 2048
"""A problem with over twice as many active variables is solved one chunk at a time."""
MAX_NARROW_FEATURES = 256  # with more, the size is halved, so that the points stay in the CPU cache
MAX_CHUNK_STEPS = 4000
CHUNK_TOLERANCE = 0.2  # relative to its first violation: more precision would soon be lost


class Solution(NamedTuple):
    """One dual problem after a completed step. Later steps do not change it."""

    steps: int
    rows: Ints
    beta: Floats
    intercept: float
    objective: float
    violation: float
    converged: bool
    n_fixed: int  # the multipliers outside the present subproblem
    last_update: smo.PairUpdate


class DualSolver:
    def __init__(
        self,
        dual: DualProblem,
        training: TrainingPoints,
        tolerance: float,
        matrix: WholeMatrix,
        max_matrix_cells: int,
    ) -> None:
        self._dual, self._training, self._tolerance = dual, training, tolerance
        self._matrix, self._max_matrix_cells = matrix, max_matrix_cells
        self._steps, self._objective, self._last_update = 0, 0.0, smo.NO_UPDATE
        self._subproblems, self._in_chunk = Subproblems(dual, training), False
        self._source: RowSource | None = None
        self._violation = smo.select_i(self._subproblems.variables, 0.0)
        self._inner_tolerance, self._next_review = tolerance, SHRINK_INTERVAL
        self._chunk_if_large()

        self._kernel_operations = kernel_operations(training.points)
        self.review_operations = len(dual.y) ** 2 * self._kernel_operations
        """The most work that a change of subproblem may take."""

    @property
    def step_operations(self) -> float:
        """Estimate the work of a step. In a chunk, that includes its effect on all other rows."""
        rows = self._dual.rows if self._in_chunk else self._subproblems.variables.rows
        return len(rows) * (1 + self._kernel_operations)

    def advance(self, target_step: int, memory: CacheMemory) -> None:
        """Take steps up to the target, or until the whole problem is solved."""
        while self._steps < target_step and not self._is_optimal():
            checkpoint()
            n_steps = min(target_step, self._next_review) - self._steps
            taken, self._objective, self._violation, self._last_update = smo.optimise(
                self._subproblems.variables,
                memory.cache_for(self._row_source()),
                self._violation,
                self._objective,
                self._dual.epsilon,
                self._inner_tolerance,
                min(n_steps, slice_length(self.step_operations)),
            )
            self._steps += taken
            if self._steps == self._next_review or self._is_optimal():
                self._review()

    def _review(self) -> None:
        """Leave the subproblems that are finished, and choose the next."""
        if self._in_chunk:
            self._leave()
        while self._is_optimal() and self._subproblems.depth:
            self._leave()
        if not self._is_optimal():
            if (active := active_set(self._subproblems.variables, self._violation)) is not None:
                self._enter(active)
            self._next_review = self._steps + SHRINK_INTERVAL
            self._chunk_if_large()

    def _chunk_if_large(self) -> None:
        v, violation = self._subproblems.variables, self._violation
        is_narrow = self._training.points.n_features <= MAX_NARROW_FEATURES
        size = CHUNK_SIZE if is_narrow else CHUNK_SIZE // 2
        if len(v.rows) > 2 * size and not self._matrix.holds(v.rows):
            self._enter(chunk(v, violation, size))
            self._in_chunk, self._next_review = True, self._steps + MAX_CHUNK_STEPS
            rough_tolerance = CHUNK_TOLERANCE * (violation.m - violation.M)
            self._inner_tolerance = max(self._tolerance, rough_tolerance)

    def _enter(self, chosen: Ints) -> None:
        self._subproblems.enter(chosen)
        self._change_variables()

    def _leave(self) -> None:
        self._subproblems.leave(self._matrix)
        self._in_chunk, self._inner_tolerance = False, self._tolerance
        self._change_variables()

    def _change_variables(self) -> None:
        self._violation = smo.select_i(self._subproblems.variables, self._violation.m)
        self._source = None

    def _row_source(self) -> RowSource:
        if self._source is None:
            rows = self._subproblems.variables.rows
            if not self._matrix.holds(rows):
                self._matrix = NO_MATRIX  # this frees the old one first
                self._matrix = whole_matrix(self._training, rows, self._max_matrix_cells)
            self._source = row_source(self._training, rows, self._matrix)
        return self._source

    def solution(self) -> Solution:
        v = self._subproblems.variables
        return Solution(
            self._steps,
            self._dual.rows,
            self._subproblems.all_multipliers(),
            intercept(v, self._violation),
            self._objective,
            max(0.0, self._violation.m - self._violation.M),
            self._is_optimal(),
            len(self._dual.y) - len(v.rows),
            self._last_update,
        )

    def rounding_error(self) -> float:
        """Estimate the error in the gradient Kβ − y of a support vector, and so in the violation.

        Each term βₛ·K(xₛ, xₜ) is rounded, as is each update of βₛ, and |K(xₛ, xₜ)| ≤ √(Kₛₛ·Kₜₜ).
        """
        beta = self._subproblems.all_multipliers()
        support = beta.nonzero()[0]
        if not len(support):
            return 0.0
        training, rows = self._training, self._dual.rows[support]
        norms = np.sqrt(np.abs(training.diagonal[rows]))
        if training.points.is_sparse and isinstance(training.kernel, RbfKernel):
            # Its distances are differences of squared norms, and share their rounding errors.
            norms += np.sqrt(training.kernel.gamma * training.points.squared_norms[rows])
        terms = np.abs(beta[support]) * norms
        roundings = 1 + self._steps / len(support)  # they add up like a random walk
        return float(EPSILON * norms.max() * np.hypot.reduce(terms) * np.sqrt(roundings))

    def _is_optimal(self) -> bool:
        """Whether the innermost subproblem is solved. After a review, that means the whole one."""
        return not self._violation.m - self._violation.M > self._inner_tolerance
