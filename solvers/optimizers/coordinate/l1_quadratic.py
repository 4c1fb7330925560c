"""Two ways to minimise an `L1Quadratic` in place: coordinate sweeps, and an active-set solve."""

import numpy as np

from ...common.data import Floats
from ...runtime.pausing import checkpoint
from .kernels import add_rows, coordinate_sweeps
from .quadratic_form import L1Quadratic

DAMPING = 1e-13
FREE_OPERATIONS = 3e7  # not worth counting


def sweep(form: L1Quadratic, n_sweeps: int, relaxation: float = 1.0) -> None:
    hessian = form.matrix, form.factor, form.ridge
    coordinate_sweeps(*hessian, form.l1, n_sweeps, relaxation, form.gradient, form.weights)


def move_to(form: L1Quadratic, weights: Floats) -> None:
    change, form.weights = weights - form.weights, weights
    form.gradient += form.ridge * change
    add_rows(form.matrix, form.factor * change, form.gradient)


def solve_active_set(form: L1Quadratic, sweeps_spent: int) -> bool:
    """Solve for all non-zero weights at once, if that costs less than the sweeps have.

    While no sign changes the penalty is linear, so one linear system gives the minimum. If a
    weight would cross zero on the way, stop there, leave it out and solve again.
    """
    weights = form.weights.copy()
    active = np.flatnonzero((weights != 0) | (form.l1 == 0))
    active = active[form.factor * form.matrix[active, active] + form.ridge > 0]
    budget = FREE_OPERATIONS + 10 * sweeps_spent * len(weights) * len(active)
    if not 0 < len(active) ** 3 <= budget:
        return False
    hessian = form.factor * form.matrix[np.ix_(active, active)]
    scale = np.sqrt(hessian.diagonal() + form.ridge)
    hessian /= np.outer(scale, scale)
    np.fill_diagonal(hessian, 1 + DAMPING)
    rhs = -(form.gradient + form.l1 * np.sign(weights))[active] / scale
    while len(active) and (budget := budget - len(active) ** 3) >= 0:
        checkpoint()
        try:
            direction = np.linalg.solve(hessian, rhs) / scale
        except np.linalg.LinAlgError:
            break
        if not rhs @ (direction * scale) > 0:  # rounding has made the matrix indefinite
            break
        crosses = (form.l1[active] > 0) & (weights[active] * direction < 0)
        to_zero = np.where(crosses, -weights[active] / direction, np.inf)
        step_size = min(1.0, to_zero.min())
        weights[active] += step_size * direction
        if step_size == 1:
            break
        kept = to_zero > step_size
        weights[active[~kept]] = 0
        active, scale, rhs = active[kept], scale[kept], (1 - step_size) * rhs[kept]
        hessian = hessian[np.ix_(kept, kept)]
    move_to(form, weights)
    return True
