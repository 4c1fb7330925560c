"""The Hessian of an objective at one θ, and the solution of H·x = g."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.blas import single_threaded_blas
from .conditioning import too_large
from .conjugate_gradients import TOLERANCE, Preconditioner, conjugate_gradients

MAX_DENSE_SIZE = 600
USUAL_PRODUCTS = 8  # what a hard step takes by conjugate gradients, until a run has counted them
FLAT = 1e-15  # of the largest eigenvalue
MIN_RISE = 1e-16  # of the objective; a difference that raises it less keeps under half its digits
MAX_STEP = 1e150


class NewtonStep(NamedTuple):
    direction: Floats
    """−H⁻¹g, without the directions in which H is flat."""
    expected_decrease: float
    """½gᵀH⁻¹g. A slope along a flat direction makes it large, although the step leaves that out."""
    n_products: int = 0
    """The products with H that conjugate gradients took, if they found the step."""


class Hessian(ABC):
    @abstractmethod
    def matrix(self, entries: Ints | None = None) -> Floats:
        """A new semidefinite matrix: among all entries of θ, or among these, in rising order."""

    @abstractmethod
    def times(self, vector: Floats) -> Floats: ...

    def diagonal(self) -> Floats | None:
        """The diagonal, if it is cheaper than the matrix."""
        return None

    def preconditioner(self, n_products: int) -> Preconditioner:
        """An approximation of H⁻¹ that takes less work than this many products with H."""
        diagonal = self.diagonal()
        divisors = 1.0 if diagonal is None else positive_diagonal(diagonal)
        return lambda gradient: gradient / divisors

    def damped_matrix(self, entries: Ints) -> Floats:
        """`matrix`, with enough added to its diagonal that no direction is quite flat."""
        return self.matrix(entries)

    def newton_step(self, gradient: Floats, entries: Ints | None = None) -> NewtonStep:
        """The step for all of θ, or for these entries alone."""
        if entries is not None:
            return dense_newton_step(self.matrix(entries), gradient[entries])
        if len(gradient) <= MAX_DENSE_SIZE:
            return dense_newton_step(self.matrix(), gradient)
        return self.truncated_step(
            gradient, self.preconditioner(USUAL_PRODUCTS), lambda _: TOLERANCE
        )

    def truncated_step(
        self, gradient: Floats, precondition: Preconditioner, tolerance: Callable[[float], float]
    ) -> NewtonStep:
        """The step by conjugate gradients."""
        solution, n_products = conjugate_gradients(self.times, precondition, gradient, tolerance)
        return NewtonStep(-solution, float(gradient @ solution) / 2, n_products)


class DenseHessian(Hessian):
    """A Hessian that is given as a matrix."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    def matrix(self, entries: Ints | None = None) -> Floats:
        among = self._matrix if entries is None else self._matrix[np.ix_(entries, entries)]
        return positive_definite(among)

    def times(self, vector: Floats) -> Floats:
        return self._matrix @ vector

    def diagonal(self) -> Floats:
        return self._matrix.diagonal()


class NumericalHessian(Hessian):
    """Central differences of the gradient, for an objective that offers no Hessian."""

    def __init__(self, gradient: Callable[[Floats], Floats], theta: Floats, size: float) -> None:
        """`size` is the objective's order of magnitude."""
        self._gradient, self._theta, self._here = gradient, theta, gradient(theta)
        self._min_rise = MIN_RISE * size

    def matrix(self, entries: Ints | None = None) -> Floats:
        every = np.arange(len(self._theta))
        entries = every if entries is None else entries
        columns = np.array([self.times(1.0 * (every == j))[entries] for j in entries])
        return positive_definite((columns + columns.T) / 2)

    def times(self, vector: Floats) -> Floats:
        """Return H·vector. The step h shrinks until both one-sided differences agree."""
        length = float(np.linalg.norm(vector)) or 1.0
        h = 1e-5 * max(1.0, abs(float(self._theta @ vector)) / length) / length
        forward = self._difference(vector, h)
        # Along the weight of a tiny column so short a step is lost in rounding, and looks flat.
        while (rise := h * h * abs(float(forward @ vector))) < self._min_rise and h < MAX_STEP:
            h *= min(1e8, 100 * math.sqrt(self._min_rise / rise)) if rise else 1e8
            forward = self._difference(vector, h)
        backward = self._difference(vector, -h)
        for _ in range(5):
            if np.linalg.norm(forward - backward) <= 0.01 * np.linalg.norm(forward) < np.inf:
                break
            h /= 100
            forward, backward = self._difference(vector, h), self._difference(vector, -h)
        return (forward + backward) / 2

    def _difference(self, vector: Floats, h: float) -> Floats:
        return (self._gradient(self._theta + h * vector) - self._here) / h


def positive_diagonal(diagonal: Floats) -> Floats:
    """A Hessian's diagonal, with 1 wherever it could not be divided by."""
    if not np.isfinite(diagonal).all():
        raise too_large()
    return np.where(diagonal > 0, diagonal, 1)


@single_threaded_blas
def positive_definite(matrix: Floats) -> Floats:
    """The matrix with negative curvature reflected and zero curvature raised a little.

    Newton's direction is then a descent direction even where the objective is not convex.
    """
    scale, scaled = _unit_diagonal(matrix)
    values, vectors = np.linalg.eigh(scaled)
    values = np.maximum(np.abs(values), 1e-10 * np.abs(values).max(initial=1))
    return np.asarray((vectors * values) @ vectors.T * np.outer(scale, scale))


@single_threaded_blas
def dense_newton_step(matrix: Floats, gradient: Floats) -> NewtonStep:
    if not np.isfinite(gradient).all():
        raise too_large()
    scale, scaled = _unit_diagonal(matrix)
    if _is_well_conditioned(scaled):
        direction = -np.linalg.solve(scaled, gradient / scale) / scale
        return NewtonStep(direction, -float(gradient @ direction) / 2)
    values, vectors = np.linalg.eigh(scaled)
    slopes, floor = (gradient / scale) @ vectors, FLAT * max(values[-1], 1)
    curved = values > floor
    direction = -vectors[:, curved] @ (slopes[curved] / values[curved]) / scale
    return NewtonStep(direction, float(slopes @ (slopes / np.maximum(values, floor))) / 2)


def solve_symmetric(matrix: Floats, vector: Floats) -> Floats:
    """matrix⁻¹·vector for a semidefinite matrix, ignoring the directions in which it is flat."""
    return -dense_newton_step(matrix, vector).direction


def solve_by_root(root: Floats, vector: Floats) -> Floats:
    """(RᵀR)⁻¹·vector, as `solve_symmetric` gives it, but without squaring R's condition number."""
    if not (np.isfinite(root).all() and np.isfinite(vector).all()):
        raise too_large()
    scale = np.linalg.norm(root, axis=0)
    scale = np.where(scale > 0, scale, 1)
    with single_threaded_blas:
        _, values, vectors = np.linalg.svd(root / scale)
    curved = values > 1e-11 * values[0]  # below that lies the rounding of dependent columns
    along = vectors[curved] @ (vector / scale) / values[curved] ** 2
    solution: Floats = along @ vectors[curved] / scale
    return solution


@single_threaded_blas
def is_ill_conditioned(matrix: Floats) -> bool:
    """Whether solving with this semidefinite matrix loses more than half of the digits."""
    values = np.linalg.eigvalsh(_unit_diagonal(matrix)[1])
    return bool(values[0] < 1e-8 * values[-1])


def _is_well_conditioned(scaled: Floats) -> bool:
    """Whether no eigenvalue is near zero. Cholesky tells this far sooner than `eigh` does."""
    try:
        np.linalg.cholesky(scaled - 1e-8 * np.eye(len(scaled)))
    except np.linalg.LinAlgError:
        return False
    return True


def _unit_diagonal(matrix: Floats) -> tuple[Floats, Floats]:
    """The scales that give the matrix a unit diagonal, and the matrix so scaled."""
    if not np.isfinite(matrix).all():
        raise too_large()
    scale = np.sqrt(np.abs(matrix.diagonal()))
    scale = np.where(scale > 0, scale, 1)
    return scale, matrix / scale / scale[:, None]
