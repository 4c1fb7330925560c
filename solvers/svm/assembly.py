"""Gather the solutions of the dual problems into one predictor."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..common.data import Floats, Ints, take_weights
from ..core.contract import Problem
from .config import SvmConfig
from .dual_problem import TrainingPoints, class_pairs, target_centre
from .kernel_function import LinearKernel, make_kernel
from .predictor import SupportVectorMachine
from .solution import Solution


def assemble(
    problem: Problem, config: SvmConfig, training: TrainingPoints, solutions: Sequence[Solution]
) -> SupportVectorMachine:
    rows, multipliers, machines = _by_other_class(problem, solutions)
    intercepts, coefficients = np.empty(len(class_pairs(problem.n_classes))), None
    for solution in solutions:
        intercepts[solution.dual.machines] = solution.intercepts + target_centre(problem)
    if training.centre is not None:
        coefficients = _coefficients(problem, training, rows, multipliers)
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


def _by_other_class(problem: Problem, solutions: Sequence[Solution]) -> tuple[Ints, Floats, Ints]:
    """Return all support vectors, each one's β against each other class, and that β's machine."""
    if problem.n_classes <= 2:
        (solution,) = solutions
        rows = np.flatnonzero(solution.beta != 0)
        return rows, solution.beta[rows, None], np.zeros((len(rows), 1), np.int64)
    multipliers = np.zeros((len(problem.y), problem.n_classes - 1))
    for solution in solutions:
        dual = solution.dual
        negative, positive = class_pairs(problem.n_classes)[dual.machines].T
        sizes = dual.starts[1:] - dual.starts[:-1]
        # A row's own class has no column, so the later classes move down by one.
        columns = np.where(dual.y > 0, negative.repeat(sizes), positive.repeat(sizes) - 1)
        multipliers[dual.rows, columns] = solution.beta
    rows = np.flatnonzero(multipliers.any(axis=1))
    machines = _machines_by_class(problem.n_classes)[problem.y[rows].astype(int)]
    return rows, multipliers[rows], machines


def _coefficients(
    problem: Problem, training: TrainingPoints, rows: Ints, multipliers: Floats
) -> Floats:
    """Return each machine's w = Σ βᵢ xᵢ. The vectors of a class serve all its machines at once."""
    if problem.n_classes <= 2:
        return multipliers.T @ training.design[rows]
    coefficients = np.zeros((len(class_pairs(problem.n_classes)), training.design.shape[1]))
    for label, machines in enumerate(_machines_by_class(problem.n_classes)):
        own = problem.y[rows] == label
        coefficients[machines] += multipliers[own].T @ training.design[rows[own]]
    return coefficients


@cache
def _machines_by_class(n_classes: int) -> Ints:
    """Number the machine of each class against each other class."""
    machines = np.zeros((n_classes, n_classes - 1), np.int64)
    for machine, (negative, positive) in enumerate(class_pairs(n_classes)):
        machines[negative, positive - 1] = machines[positive, negative] = machine
    return machines
