"""One dual problem: a regression, or one class against another. It shrinks as rows settle."""

from dataclasses import dataclass

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..runtime.threads import over_rows
from . import smo
from .gram import TILE
from .similarity import Kernel

REVIEW_STEPS = 1000
"""Shrinking happens at multiples of this, so the pace of a run never changes it."""
WORTH_SHRINKING = 0.75
"""Shrinking empties the cache, so it waits until no more than this share of rows would stay."""
FIRST_CELLS = 2**21
"""The part of the cache that is open from the start."""
MOST_RECHECK_WORK = 10**10
"""Multiplications that bringing back the rows set aside may take: it is one uninterrupted step."""


@dataclass(frozen=True, eq=False)
class Dual:
    points: Floats
    y: Floats
    low: Floats
    high: Floats
    epsilon: float


@dataclass(frozen=True)
class PairUpdate:
    i: int
    j: int
    gain: float
    cost: float
    curvature: float
    step: float
    before: tuple[float, float]
    after: tuple[float, float]


class Machine:
    def __init__(self, dual: Dual, kernel: Kernel, tolerance: float, cache_cells: int) -> None:
        self._dual, self._kernel, self._tolerance = dual, kernel, tolerance
        rows = len(dual.y)
        self._memory = np.empty(min(max(cache_cells, 2 * rows), rows * rows))
        self._state = np.zeros(smo.STATE_SIZE)
        self._whole = table = np.zeros((smo.DIAGONAL + 1, rows))
        table[smo.RESIDUAL], table[smo.LOW], table[smo.HIGH] = dual.y, dual.low, dual.high
        table[smo.RISE] = np.where(dual.high > 0, -dual.epsilon, -np.inf)
        table[smo.FALL] = np.where(dual.low < 0, dual.epsilon, np.inf)
        table[smo.DIAGONAL] = kernel.diagonal(dual.points)
        self._work_on(np.arange(rows))
        self._last_rows = self.active

    @property
    def steps(self) -> int:
        return int(self._state[smo.STEPS])

    @property
    def objective(self) -> float:
        return float(self._state[smo.OBJECTIVE])

    @property
    def violation(self) -> float:
        """By how much the best gain exceeds the least cost."""
        return max(0.0, float(self._state[smo.BEST_GAIN] - self._state[smo.LEAST_COST]))

    @property
    def converged(self) -> bool:
        return self.violation <= self._tolerance

    def advance_to(self, goal: int) -> None:
        dual = self._dual
        while self.steps < goal and not self.converged:
            review = (self.steps // REVIEW_STEPS + 1) * REVIEW_STEPS
            smo.update_pairs(
                self._kernel.formula,
                self._points,
                self._columns,
                self._table,
                self._state,
                self._cache,
                self._ledger,
                dual.epsilon,
                self._tolerance,
                min(goal, review),
            )
            self._last_rows = self.active
            if self.converged and self._table is not self._whole:
                self._bring_back()
            elif self.steps == review and not self.converged:
                self._shrink()

    def multipliers(self) -> Floats:
        beta: Floats = self._whole[smo.BETA].copy()
        beta[self.active] = self._table[smo.BETA]
        return beta

    def intercept(self) -> float:
        """Rows that are free to move lie on the margin. With none, take the middle of the range."""
        table = self._table
        free = (table[smo.BETA] != 0) & (table[smo.RISE] == table[smo.FALL])
        if free.any():
            return float((table[smo.RESIDUAL, free] + table[smo.RISE, free]).mean())
        return float(self._state[smo.BEST_GAIN] / 2 + self._state[smo.LEAST_COST] / 2)

    def last_update(self) -> PairUpdate:
        i, j, gain, cost, curvature, step, old_i, old_j = self._state[smo.LAST_I :].tolist()
        i, j, beta = self._last_rows[int(i)], self._last_rows[int(j)], self.multipliers()
        return PairUpdate(i, j, gain, cost, curvature, step, (old_i, old_j), (beta[i], beta[j]))

    def _work_on(self, rows: Ints) -> None:
        """Gather these rows side by side, so that every pass over them vectorises."""
        self.active = rows
        everything = len(rows) == len(self._dual.y)
        self._table = self._whole if everything else self._whole.take(rows, axis=1)
        self._points = self._dual.points if everything else self._dual.points[rows]
        self._columns = kernel_ready(self._points.T)
        slots = min(len(rows), len(self._memory) // len(rows))
        self._cache = self._memory[: slots * len(rows)].reshape(slots, len(rows))
        self._ledger = np.full((smo.LAST_USE + 1, len(rows)), smo.NONE, np.int64)
        self._state[smo.OPEN_SLOTS] = max(self._state[smo.OPEN_SLOTS], FIRST_CELLS // len(rows))
        any_row = self._table[smo.DIAGONAL]
        smo.move_and_survey(self._table, self._state, 0.0, any_row, any_row)

    def _shrink(self) -> None:
        """Set aside the rows, held at a bound, that are in no violating pair."""
        table, state = self._table, self._state
        could_rise = table[smo.RESIDUAL] + table[smo.RISE] >= state[smo.LEAST_COST]
        could_fall = table[smo.RESIDUAL] + table[smo.FALL] <= state[smo.BEST_GAIN]
        staying = self.active[could_rise | could_fall]
        if len(staying) > WORTH_SHRINKING * len(self.active):
            return
        rows, terms = self._dual.points.shape
        if rows * np.count_nonzero(self.multipliers()) * (terms + 12) <= MOST_RECHECK_WORK:
            self._whole[:, self.active] = table
            self._work_on(staying)

    def _bring_back(self) -> None:
        """Recompute the residuals of the rows set aside: any of them may violate after all."""
        dual, whole = self._dual, self._whole
        whole[:, self.active] = self._table
        everything = np.arange(len(dual.y))
        aside, support = np.delete(everything, self.active), np.flatnonzero(whole[smo.BETA])
        vectors, beta = dual.points[support], whole[smo.BETA, support].reshape(-1, 1)
        machines = np.zeros(beta.shape, np.int64)

        def recheck(start: int, stop: int) -> None:
            rows = aside[start:stop]
            sums = self._kernel.expand(vectors, beta, machines, 1, dual.points[rows])
            whole[smo.RESIDUAL, rows] = dual.y[rows] - sums[0]

        over_rows(recheck, len(aside), 4 * TILE)
        self._work_on(everything)
