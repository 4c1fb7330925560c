"""What a solver has reached, and how far rounding errors may have moved it."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from .dual_problem import DualProblem, TrainingPoints
from .kernel_function import RbfKernel
from .smo import PairUpdate

EPSILON = float(np.finfo(np.float64).eps)


class Solution(NamedTuple):
    """One or more machines after a completed step. Later steps do not change it."""

    dual: DualProblem
    beta: Floats
    steps: Ints  # for each machine
    intercepts: Floats  # for each machine
    objective: float  # their sum
    violation: float  # their largest
    n_unfinished: int
    n_fixed: int  # the multipliers outside the present subproblem
    last_update: PairUpdate  # of the first machine among those with the most steps


def rounding_error(solution: Solution, training: TrainingPoints) -> float:
    """Estimate the error in the gradient Kβ − y of a support vector, and so in the violation.

    Each term βₛ·K(xₛ, xₜ) is rounded, as is each update of βₛ, and |K(xₛ, xₜ)| ≤ √(Kₛₛ·Kₜₜ).
    """
    rows, starts, is_support = solution.dual.rows, solution.dual.starts[:-1], solution.beta != 0
    norms = np.sqrt(np.abs(training.diagonal[rows]))
    if training.points.is_sparse and isinstance(training.kernel, RbfKernel):
        # Its distances are differences of squared norms, and share their rounding errors.
        norms += np.sqrt(training.kernel.gamma * training.points.squared_norms[rows])
    largest = np.maximum.reduceat(norms * is_support, starts)
    total = np.hypot.reduceat(np.abs(solution.beta) * norms, starts)
    roundings = 1 + solution.steps / np.maximum(np.add.reduceat(is_support, starts), 1)
    return float((EPSILON * largest * total * np.sqrt(roundings)).max())  # as in a random walk
