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
def class_pairs(n_classes: int) -> Ints:
    """List the negative and the positive class of each machine. Regression has one machine too."""
    return np.array(list(combinations(range(max(n_classes, 2)), 2)))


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
    """The problem of one machine, or those of several, one after another."""

    machines: Ints
    starts: Ints
    """The kth of them has the multipliers from starts[k] up to starts[k + 1]."""
    rows: Ints
    """The training row of each multiplier."""
    y: Floats
    lower: Floats
    upper: Floats
    epsilon: float


def target_centre(problem: Problem) -> float:
    """Return what is subtracted from a regression target. This too changes only the intercept."""
    return 0.0 if problem.n_classes else float(problem.y.min() / 2 + problem.y.max() / 2)


def make_dual(problem: Problem, config: SvmConfig, machines: Ints) -> DualProblem:
    y, weights = problem.y, problem.sample_weight
    if problem.n_classes > 2:
        labels = y.astype(np.int8)  # bytes are the quickest to compare
        negative, positive = class_pairs(problem.n_classes)[machines].astype(np.int8).T
        is_member = (labels == negative[:, None]) | (labels == positive[:, None])
        owners, rows = np.divmod(np.flatnonzero(is_member), len(y))
        starts = owners.searchsorted(np.arange(len(machines) + 1))
        is_positive = labels[rows] == positive[owners]
    else:
        rows, starts, is_positive = np.arange(len(y)), np.array([0, len(y)]), y == 1
    box = np.full(len(rows), config.C) if weights is None else config.C * weights[rows]
    if not problem.n_classes:
        centred = y - target_centre(problem)
        return DualProblem(machines, starts, rows, centred, -box, box, config.epsilon)
    upper = box * is_positive
    return DualProblem(machines, starts, rows, 2.0 * is_positive - 1, upper - box, upper, 0.0)
