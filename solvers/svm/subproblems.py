"""Subproblems: SMO works on some of the multipliers, while the others are held fixed.

Shrinking, as in libsvm, leaves out the multipliers that seem settled at a bound. Chunking, as in
SVMlight (Joachims, 1999), takes a few of a large problem's violators at a time. Either way, the
gradient of those left out is brought up to date afterwards, by one sum over the changes in β.
That sum runs on every core, which single steps cannot.
"""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints, spaced_rows
from ..runtime.threads import over_rows
from .dual_problem import DualProblem, TrainingPoints
from .expansion import Expansion
from .intercept import intercept
from .smo import Variables, Violation
from .whole_matrix import WholeMatrix

SHRINK_THRESHOLD = 0.75
"""Shrinking empties the cache, so it waits until at most this fraction would stay active."""


class _Level(NamedTuple):
    outer: Variables
    chosen: Ints  # those of them that make the next subproblem


class Subproblems:
    """Subproblems within each other. Each gathers its variables, so that SMO's passes vectorise."""

    def __init__(self, dual: DualProblem, training: TrainingPoints) -> None:
        self._training = training
        self._levels: list[_Level] = []
        self.variables = initial_variables(dual)
        """Those of the innermost subproblem."""

    @property
    def depth(self) -> int:
        return len(self._levels)

    def all_multipliers(self) -> Floats:
        """Return a copy of β for the whole problem."""
        beta = self.variables.beta.copy()
        for outer, chosen in reversed(self._levels):
            inner_beta, beta = beta, outer.beta.copy()
            beta[chosen] = inner_beta
        return beta

    def enter(self, chosen: Ints) -> None:
        """Hold all variables fixed but these."""
        self._levels.append(_Level(self.variables, chosen))
        self.variables = Variables._make(array[chosen] for array in self.variables)

    def leave(self, matrix: WholeMatrix) -> None:
        """Return to the enclosing problem, whose other gradients grow by K·Δβ."""
        (outer, chosen), inner = self._levels.pop(), self.variables
        change = inner.beta - outer.beta[chosen]
        moved, others = np.flatnonzero(change), np.delete(np.arange(len(outer.rows)), chosen)
        expand = matrix.expand if matrix.holds(outer.rows) else self._expand
        outer.gradient[others] += expand(inner.rows[moved], change[moved], outer.rows[others])
        for whole, part in zip(outer, inner, strict=True):
            whole[chosen] = part
        self.variables = outer

    def _expand(self, vectors: Ints, beta: Floats, rows: Ints) -> Floats:
        kernel, points = self._training.kernel, self._training.points
        expansion = Expansion.of_one_machine(kernel, points, vectors, beta)

        def expand_block(start: int, stop: int) -> Floats:
            return expansion.at(points, rows[start:stop]).ravel()

        return np.concatenate(over_rows(expand_block, len(rows), expansion.block_length(len(rows))))


def initial_variables(dual: DualProblem) -> Variables:
    return Variables(
        dual.rows,
        beta=np.zeros(len(dual.y)),
        lower=dual.lower,
        upper=dual.upper,
        gradient=-dual.y,
        up_offset=np.where(dual.upper > 0, -dual.epsilon, -np.inf),
        low_offset=np.where(dual.lower < 0, dual.epsilon, np.inf),
    )


def active_set(v: Variables, violation: Violation) -> Ints | None:
    """Find the variables that are in some violating pair, or None if most of them are."""
    may_increase = v.up_offset - v.gradient >= violation.M
    may_decrease = v.low_offset - v.gradient <= violation.m
    active = np.flatnonzero(may_increase | may_decrease)
    return active if len(active) <= SHRINK_THRESHOLD * len(v.rows) else None


def chunk(v: Variables, violation: Violation, size: int) -> Ints:
    """Choose the most violating pair, and an even sample of the other violators on either side.

    The worst violators alone would be a poor choice: they lie close together, so that a few steps
    satisfy them all.
    """
    middle, n_each = intercept(v, violation), size // 2 - 1
    is_chosen = np.zeros(len(v.rows), bool)
    for excess in (v.up_offset - v.gradient - middle, middle - (v.low_offset - v.gradient)):
        # Where violators are few, those that come closest fill the chunk.
        n_candidates = max(int(np.count_nonzero(excess > 0)), n_each)
        candidates = np.sort(np.argpartition(excess, -n_candidates)[-n_candidates:])
        is_chosen[candidates[spaced_rows(n_candidates, n_each)]] = True
        is_chosen[excess.argmax()] = True
    return np.flatnonzero(is_chosen)
