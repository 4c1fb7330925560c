"""SMO on many small machines in one compiled loop, since a call for each would cost more than it.

They are too small to gain from shrinking or chunking.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.pausing import checkpoint, slice_length
from .dual_problem import DualProblem, TrainingPoints
from .intercept import intercept
from .kernel_cache import CacheMemory, KernelCache, cache_of_part, row_source
from .kernel_function import kernel_operations
from .smo import NO_UPDATE, PairUpdate, Variables, Violation, optimise, select_i
from .solution import Solution
from .subproblems import initial_variables
from .whole_matrix import WholeMatrix


class Progress(NamedTuple):
    """One entry for each machine."""

    steps: Ints
    objectives: Floats
    intercepts: Floats
    m: Floats
    M: Floats
    i: Ints


class BatchSolver:
    def __init__(
        self, dual: DualProblem, training: TrainingPoints, tolerance: float, matrix: WholeMatrix
    ) -> None:
        self._dual, self._tolerance, self._last_update = dual, tolerance, NO_UPDATE
        self._training, self._matrix, self._variables = training, matrix, initial_variables(dual)
        self._sizes, n_machines = np.diff(dual.starts), len(dual.machines)
        steps, i = np.zeros((2, n_machines), np.int64)
        objectives, intercepts, m, M = np.zeros((4, n_machines))
        self._progress = Progress(steps, objectives, intercepts, m, M, i)
        start_each(self._variables, dual.starts, self._progress)
        self._row_operations = 1 + (0 if len(matrix.rows) else kernel_operations(training.points))
        self.review_operations = 0.0

    @property
    def step_operations(self) -> float:
        return float(self._sizes[self._is_unfinished()].sum() * self._row_operations)

    def advance(self, target_step: int, memory: CacheMemory) -> None:
        """Take steps in every machine, up to the target or until it is solved."""
        dual, progress = self._dual, self._progress
        max_rows = int(self._sizes.max())
        source = row_source(self._training, dual.rows, self._matrix, max_rows)
        cache = memory.empty_cache(source, max_rows)
        while (steps := int(progress.steps.max())) < target_step and self._is_unfinished().any():
            checkpoint()
            stop = min(target_step, steps + slice_length(self.step_operations))
            self._last_update = optimise_each(
                self._variables, dual.starts, progress, cache, self._tolerance, stop
            )

    def solution(self) -> Solution:
        progress = self._progress
        return Solution(
            self._dual,
            self._variables.beta.copy(),
            progress.steps.copy(),
            progress.intercepts.copy(),
            float(progress.objectives.sum()),
            max(0.0, float((progress.m - progress.M).max())),
            n_unfinished=int(np.count_nonzero(self._is_unfinished())),
            n_fixed=0,
            last_update=self._last_update,
        )

    def _is_unfinished(self) -> NDArray[np.bool_]:
        return self._progress.m - self._progress.M > self._tolerance


@kernel(allocates=False)
def start_each(variables: Variables, starts: Ints, progress: Progress) -> None:
    for k in range(len(progress.steps)):
        v = _part(variables, starts[k], starts[k + 1])
        _record(progress, k, v, select_i(v, 0.0))


@kernel(allocates=False)
def optimise_each(
    variables: Variables,
    starts: Ints,
    progress: Progress,
    cache: KernelCache,
    tolerance: float,
    target_step: int,
) -> PairUpdate:
    """Advance the unfinished machines. Return the last update of the first that went furthest."""
    most_steps, last_update = 0, NO_UPDATE
    for k in range(len(progress.steps)):
        violation = Violation(progress.m[k], progress.M[k], progress.i[k])
        if violation.m - violation.M > tolerance:
            v = _part(variables, starts[k], starts[k + 1])
            own_cache = cache_of_part(cache, starts[k], starts[k + 1])
            max_steps = target_step - progress.steps[k]
            taken, progress.objectives[k], violation, update = optimise(
                v, own_cache, violation, progress.objectives[k], 0.0, tolerance, max_steps
            )
            progress.steps[k] += taken
            _record(progress, k, v, violation)
            if taken > most_steps:
                most_steps, last_update = taken, update
    return last_update


@kernel(inner=True)
def _record(progress: Progress, k: int, v: Variables, violation: Violation) -> None:
    progress.m[k], progress.M[k], progress.i[k] = violation.m, violation.M, violation.i
    progress.intercepts[k] = intercept(v, violation)


@kernel(inline=True)
def _part(v: Variables, start: int, stop: int) -> Variables:
    return Variables(
        v.rows[start:stop],
        v.beta[start:stop],
        v.lower[start:stop],
        v.upper[start:stop],
        v.gradient[start:stop],
        v.up_offset[start:stop],
        v.low_offset[start:stop],
    )
