"""Shrinking, as in libsvm: multipliers that stay at a bound leave the active set for a while.

SMO then works on fewer variables. Once those are optimal, the gradient of the others is computed
afresh, and SMO goes on if any of them violates the optimality conditions after all.
"""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.threads import over_rows
from .dual_problem import DualProblem, TrainingPoints
from .kernel_function import kernel_operations, rows_per_block
from .smo import Variables, Violation

SHRINK_INTERVAL = 1000
"""Shrinking happens at multiples of this step, so the pace of a run never changes it."""
SHRINK_THRESHOLD = 0.75
"""Shrinking empties the cache, so it waits until at most this fraction would stay active."""


class ActiveSet:
    """The variables that SMO works on, gathered side by side so that its passes vectorise."""

    def __init__(self, dual: DualProblem, training: TrainingPoints) -> None:
        self._dual, self._training = dual, training
        self._all = Variables(
            dual.rows,
            beta=np.zeros(len(dual.y)),
            lower=dual.lower,
            upper=dual.upper,
            gradient=-dual.y,
            up_offset=np.where(dual.upper > 0, -dual.epsilon, -np.inf),
            low_offset=np.where(dual.lower < 0, dual.epsilon, np.inf),
        )
        self._indices = np.arange(len(dual.y))
        self.variables = self._all

    @property
    def n_shrunk(self) -> int:
        return len(self._dual.y) - len(self._indices)

    def all_multipliers(self) -> Floats:
        """Return a copy of β, active or not."""
        beta = self._all.beta.copy()
        if self.n_shrunk:
            beta[self._indices] = self.variables.beta
        return beta

    def shrink(self, violation: Violation) -> bool:
        """Drop the variables that are in no violating pair, and return True, if they are many."""
        v = self.variables
        may_increase = v.up_offset - v.gradient >= violation.M
        may_decrease = v.low_offset - v.gradient <= violation.m
        kept = self._indices[may_increase | may_decrease]
        if len(kept) > SHRINK_THRESHOLD * len(self._indices):
            return False
        self._write_back()
        self._indices, self.variables = kept, Variables._make(array[kept] for array in self._all)
        return True

    def unshrink(self) -> None:
        """Make every variable active again."""
        self._write_back()
        everything = np.arange(len(self._dual.y))
        self._reconstruct_gradient(np.delete(everything, self._indices))
        self._indices, self.variables = everything, self._all

    def unshrink_operations(self) -> float:
        n_support = int(np.count_nonzero(self._all.beta)) + len(self._indices)
        return self.n_shrunk * n_support * kernel_operations(self._training.points.shape[1])

    def _write_back(self) -> None:
        if self.n_shrunk:
            for whole, active in zip(self._all, self.variables, strict=True):
                np.put(whole, self._indices, active)

    def _reconstruct_gradient(self, indices: Ints) -> None:
        v, kernel, points = self._all, self._training.kernel, self._training.points
        support = np.flatnonzero(v.beta)
        vectors, beta = points[v.rows[support]], v.beta[support]

        def reconstruct(start: int, stop: int) -> None:
            block = indices[start:stop]
            sums = kernel.expand(vectors, beta, points[v.rows[block]])
            v.gradient[block] = sums - self._dual.y[block]

        over_rows(reconstruct, len(indices), rows_per_block(vectors, max_tiles=4))
