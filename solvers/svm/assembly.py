"""Gather the solutions of the dual problems into one predictor."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..common.data import Floats, Ints, take_weights
from ..core.contract import Problem
from .config import SvmConfig
from .dual_problem import TrainingPoints, class_pairs, target_centre
from .dual_solver import Solution
from .kernel_function import LinearKernel, make_kernel
from .predictor import SupportVectorMachine


def assemble(
    problem: Problem, config: SvmConfig, training: TrainingPoints, solutions: Sequence[Solution]
) -> SupportVectorMachine:
    supports = [_support(solution) for solution in solutions]
    rows, multipliers, machines = _by_other_class(problem, supports)
    intercepts = np.array([solution.intercept for solution in solutions]) + target_centre(problem)
    coefficients = None
    if training.centre is not None:
        design = training.design
        coefficients = np.array([np.einsum("s,sf->f", beta, design[own]) for own, beta in supports])
        intercepts -= np.einsum("mf,f->m", coefficients, training.centre)
    return SupportVectorMachine(
        training.kernel,
        config,
        problem.n_classes,
        rows,
        problem.design[rows],
        multipliers,
        machines,
        intercepts,
        coefficients,
        take_weights(problem.sample_weight, rows),
    )


def without_support_vectors(problem: Problem, config: SvmConfig) -> SupportVectorMachine:
    """Make the constant model of a run that is not yet set up. Its γ has no effect."""
    kernel, rows = make_kernel(config, gamma=1.0), np.zeros(0, np.int64)
    n_machines, n_features = len(class_pairs(problem.n_classes)), problem.design.shape[1]
    shape = 0, max(problem.n_classes - 1, 1)
    return SupportVectorMachine(
        kernel,
        config,
        problem.n_classes,
        rows,
        problem.design[rows],
        multipliers=np.zeros(shape),
        machines=np.zeros(shape, np.int64),
        intercepts=np.full(n_machines, target_centre(problem)),
        coefficients=np.zeros((n_machines, n_features))
        if isinstance(kernel, LinearKernel)
        else None,
    )


def _support(solution: Solution) -> tuple[Ints, Floats]:
    """Return the training rows of one machine's support vectors, and their multipliers."""
    (nonzero,) = (solution.beta != 0).nonzero()
    return solution.rows[nonzero], solution.beta[nonzero]


def _by_other_class(
    problem: Problem, supports: Sequence[tuple[Ints, Floats]]
) -> tuple[Ints, Floats, Ints]:
    """Return all support vectors, each one's β against each other class, and that β's machine."""
    if len(supports) == 1:
        rows, beta = supports[0]
        return rows, beta.reshape(-1, 1), np.zeros((len(rows), 1), np.int64)
    own_rows, betas = zip(*supports, strict=True)
    entry_rows, entry_betas = np.concatenate(own_rows), np.concatenate(betas)
    negative, positive = np.repeat(class_pairs(problem.n_classes), list(map(len, betas)), axis=0).T
    other_class = np.where(entry_betas > 0, negative, positive - 1)  # its own class is skipped

    is_support = np.bincount(entry_rows, minlength=len(problem.y)) > 0
    rows, position = np.flatnonzero(is_support), is_support.cumsum() - 1
    multipliers = np.zeros((len(rows), problem.n_classes - 1))
    multipliers[position[entry_rows], other_class] = entry_betas
    return rows, multipliers, _machines_by_class(problem.n_classes)[problem.y[rows].astype(int)]


@cache
def _machines_by_class(n_classes: int) -> Ints:
    """Number the machine of each class against each other class."""
    machines = np.zeros((n_classes, n_classes - 1), np.int64)
    for machine, (negative, positive) in enumerate(class_pairs(n_classes)):
        machines[negative, positive - 1] = machines[positive, negative] = machine
    return machines
