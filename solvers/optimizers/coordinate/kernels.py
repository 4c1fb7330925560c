"""Coordinate descent on a quadratic with an L1 penalty."""

import math

from ...common.data import Floats
from ...runtime.compiled import FAST, kernel


@kernel(fastmath=FAST, allocates=False)
def coordinate_sweeps(
    matrix: Floats,
    factor: float,
    ridge: float,
    l1: Floats,
    n_sweeps: int,
    relaxation: float,
    gradient: Floats,
    weights: Floats,
) -> None:
    """Move each weight in turn to its best value, keeping `gradient` up to date.

    The Hessian is factor·matrix + ridge·I. A `relaxation` between 1 and 2 over-relaxes each move,
    which takes fewer sweeps on correlated terms and still never raises the objective.
    """
    for _ in range(n_sweeps):
        for j in range(len(weights)):
            if weights[j] == 0 and abs(gradient[j]) <= l1[j]:
                continue
            curvature = factor * matrix[j, j] + ridge
            best = 0.0
            if curvature > 0:
                z = curvature * weights[j] - gradient[j]
                if abs(z) > l1[j]:  # the soft threshold
                    best = math.copysign(abs(z) - l1[j], z) / curvature
            elif l1[j] == 0:
                continue
            beyond = best + (relaxation - 1) * (best - weights[j])
            if best * weights[j] > 0 and beyond * best > 0:
                best = beyond
            change = best - weights[j]
            if change != 0:
                weights[j] = best
                gradient[j] += ridge * change
                change *= factor
                for k in range(len(weights)):
                    gradient[k] += change * matrix[j, k]


@kernel(fastmath=FAST, allocates=False)
def add_rows(matrix: Floats, amounts: Floats, total: Floats) -> None:
    """total += amounts·matrix, without reading the rows whose amount is zero."""
    for j in range(len(amounts)):
        amount = amounts[j]
        if amount != 0:
            for k in range(len(total)):
                total[k] += amount * matrix[j, k]
