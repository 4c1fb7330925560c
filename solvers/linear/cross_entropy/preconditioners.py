"""Approximations of the cross-entropy's inverse Hessian, which speed up conjugate gradients.

Each leaves out the curvature between one class and another.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dpotrs

from ...common.data import Floats, kernel_ready
from ...optimizers.conjugate_gradients import Preconditioner
from ...optimizers.hessian import positive_diagonal
from ...runtime.threads import in_parallel
from .costs import affordable_rows
from .parts import Parts
from .passes import add_moments, importance_sample

TableSolver = Callable[[Floats], Floats]
"""A preconditioner for a gradient that is given as outputs by entries."""

MIN_ROWS_PER_TERM = 3
MAX_BLOCK_CELLS = 10_000_000  # of all the blocks together, unless the design is larger
DAMPING = 1e-10  # of the diagonal, so that every block has a Cholesky factor


def preconditioner(
    parts: Parts, curvature: Floats, ridge: Floats, n_products: int
) -> Preconditioner:
    """The best approximation that costs less than this many products with the Hessian."""
    n_outputs, width = len(curvature), parts.design.width
    (sums, squares), _ = parts.mean(
        lambda rows, totals: add_moments(rows, parts.weights, curvature, totals),
        parts.rounded,
        (2, n_outputs, width),
    )
    diagonal = positive_diagonal(squares + ridge)
    n_rows = affordable_rows(n_products * parts.product_cost / n_outputs, width)
    n_rows = int(min(n_rows, MIN_ROWS_PER_TERM * width * n_products, parts.n_rows))
    has_room = n_outputs * width**2 <= max(parts.design.X.size, MAX_BLOCK_CELLS)
    if has_room and n_rows >= min(MIN_ROWS_PER_TERM * width, parts.n_rows):
        solve = _block_diagonal(parts, curvature, ridge, diagonal, n_rows)
    else:
        solve = _centred_diagonal(sums * parts.design.has_intercept, diagonal)
    if n_outputs > 1:
        solve = _across_classes(solve, ridge, diagonal)
    return lambda gradient: solve(gradient.reshape(-1, width)).ravel()


def _centred_diagonal(sums: Floats, diagonal: Floats) -> TableSolver:
    """The diagonal that the Hessian would have if each term were centred on its weighted mean."""
    means = sums / diagonal[:, :1]
    means[:, 0] = 0
    variances = np.maximum(diagonal - means * sums, 1e-5 * diagonal)

    def solve(gradient: Floats) -> Floats:
        solution = (gradient - gradient[:, :1] * means) / variances
        solution[:, 0] -= np.einsum("kj,kj->k", solution, means)
        return np.asarray(solution)

    return solve


def _block_diagonal(
    parts: Parts, curvature: Floats, ridge: Floats, diagonal: Floats, n_rows: int
) -> TableSolver:
    """Each output's own block of the Hessian, from up to `n_rows` rows."""
    X, is_softmax = kernel_ready(parts.design.X), len(curvature) > 1

    def factor(output: int) -> Floats:
        sample, own = np.empty((n_rows, len(ridge))), curvature[output]
        count = importance_sample(X, parts.stride, parts.weights, own, is_softmax, sample)
        block = sample[:count].T @ sample[:count]
        block /= parts.n_rows
        # A term that is seldom nonzero may be missing from the sample.
        sampled, full = block.diagonal() + ridge, diagonal[output]
        np.fill_diagonal(block, np.where(sampled < full / 2, full, sampled) * (1 + DAMPING))
        return np.asarray(np.linalg.cholesky(block).T, np.float64)

    factors = in_parallel(factor, range(len(curvature)))
    return lambda gradient: np.array(
        [dpotrs(upper, part)[0] for upper, part in zip(factors, gradient, strict=True)]
    )


def _across_classes(solve: TableSolver, ridge: Floats, diagonal: Floats) -> TableSolver:
    """Adding the same to every class changes no softmax, so there only the ridge has curvature."""
    is_curved = ridge > DAMPING * diagonal.max(axis=0)
    inverse_ridge = is_curved / np.where(is_curved, ridge, 1)

    def solve_centred(gradient: Floats) -> Floats:
        shared = gradient.sum(axis=0) / len(gradient)
        solution = solve(gradient - shared)
        return np.asarray(
            solution + (shared * inverse_ridge - solution.sum(axis=0) / len(gradient))
        )

    return solve_centred
