"""SMO in progress on one dual problem, and the choice of the subproblem that it works on."""

import numpy as np

from ..common.data import Ints
from ..runtime.pausing import checkpoint, slice_length
from . import smo
from .dual_problem import DualProblem, TrainingPoints
from .intercept import intercept
from .kernel_cache import CacheMemory, RowSource, row_source
from .kernel_function import kernel_operations
from .solution import Solution
from .subproblems import Subproblems, active_set, chunk
from .whole_matrix import NO_MATRIX, WholeMatrix, whole_matrix

SHRINK_INTERVAL = 1000
"""Subproblems change at steps that the problem alone decides, so a run's pace has no effect."""
CHUNK_SIZE = 2048
"""A problem with over twice as many active variables is solved one chunk at a time."""
MAX_NARROW_FEATURES = 256  # with more, the size is halved, so that the points stay in the CPU cache
MAX_CHUNK_STEPS = 4000
CHUNK_TOLERANCE = 0.2  # relative to its first violation: more precision would soon be lost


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
            self._dual,
            self._subproblems.all_multipliers(),
            np.array([self._steps]),
            np.array([intercept(v, self._violation)]),
            self._objective,
            max(0.0, self._violation.m - self._violation.M),
            n_unfinished=int(not self._is_optimal()),
            n_fixed=len(self._dual.y) - len(v.rows),
            last_update=self._last_update,
        )

    def _is_optimal(self) -> bool:
        """Whether the innermost subproblem is solved. After a review, that means the whole one."""
        return not self._violation.m - self._violation.M > self._inner_tolerance
