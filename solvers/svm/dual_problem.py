"""Make the dual problems that SMO solves: one for each pair of classes.

For classes y = ±1, ε = 0, and βᵢ = yᵢαᵢ with 0 ≤ αᵢ ≤ C·wᵢ, where wᵢ is the sample weight. For
regression there is one problem, with |βᵢ| ≤ C·wᵢ.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Self

import numpy as np

from ..common.data import Floats, Ints
from ..core.contract import Problem
from .config import SvmConfig
from .kernel_function import Kernel, LinearKernel, fit_kernel
from .points import Points, sparse_origin

COPY_OPERATIONS = 10  # the work of copying or transposing one cell, for pausing


@cache
def class_pairs(n_classes: int) -> tuple[tuple[int, int], ...]:
    """List the negative and the positive class of each machine. Regression has one machine too."""
    return tuple(combinations(range(max(n_classes, 2)), 2))


@dataclass(frozen=True, eq=False)
class TrainingPoints:
    """The training rows as the kernel sees them, which all the dual problems share."""

    kernel: Kernel
    design: Floats
    points: Points
    diagonal: Floats
    centre: Floats | None
    """What was subtracted from the rows, for the linear kernel alone."""

    @classmethod
    def of(cls, problem: Problem, config: SvmConfig) -> Self:
        kernel, design, centre = fit_kernel(config, problem), problem.design, None
        if isinstance(kernel, LinearKernel):
            # Since Σ β = 0, a shift changes only the intercept, and it avoids cancellation.
            centre = sparse_origin(design, may_shift=True)
            if centre is None:
                centre = np.average(design, axis=0, weights=problem.sample_weight)
            design = design - centre
        return cls(kernel, design, kernel.points(design), kernel.diagonal(design), centre)


@dataclass(frozen=True, eq=False)
class DualProblem:
    rows: Ints
    """The training row of each multiplier."""
    y: Floats
    lower: Floats
    upper: Floats
    epsilon: float


def target_centre(problem: Problem) -> float:
    """Return what is subtracted from a regression target. This too changes only the intercept."""
    return 0.0 if problem.n_classes else float(problem.y.min() / 2 + problem.y.max() / 2)


def make_dual(problem: Problem, config: SvmConfig, pair: tuple[int, int]) -> DualProblem:
    y, weights = problem.y, problem.sample_weight
    if problem.n_classes > 2:
        rows = np.flatnonzero((y == pair[0]) | (y == pair[1]))
    else:
        rows = np.arange(len(y))
    box = np.full(len(rows), config.C) if weights is None else config.C * weights[rows]
    if not problem.n_classes:
        return DualProblem(rows, y - target_centre(problem), -box, box, config.epsilon)
    is_positive = y[rows] == pair[1]
    upper = box * is_positive
    return DualProblem(rows, 2.0 * is_positive - 1, upper - box, upper, 0.0)
