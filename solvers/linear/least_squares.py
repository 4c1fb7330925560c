"""Least squares and ridge: Cholesky when that is accurate, otherwise QR and the SVD."""

from dataclasses import dataclass

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from .blocks import blocks
from .moments import EPSILON
from .objective import LinearObjective

MOST_INFLATION = 1e7
"""Cholesky loses about as many digits as the largest variance inflation factor has."""
MOST_WIDE_TERMS = 1500


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    x_mean: Floats
    y_mean: float
    method: str
    rank: int
    inflation: float = np.inf
    root: Floats | None = None
    """B with B·Bᵀ = (covariance + ridge)⁻¹, if there is an inverse. It steers the refinement."""

    @property
    def intercept(self) -> float:
        return self.y_mean - float(self.x_mean @ self.weights)


def solve(objective: LinearObjective) -> Solution:
    wide = objective.terms > objective.rows
    if wide and objective.l2 and objective.terms > MOST_WIDE_TERMS:
        return _wide_ridge(objective)
    quick = _by_cholesky(objective) if objective.l2 or not wide else None
    return quick or _by_svd(objective)


def _by_cholesky(objective: LinearObjective) -> Solution | None:
    moments = objective.moments
    scale = np.sqrt(moments.xx.diagonal() + objective.l2)
    if not (scale.min() > 1e-140 and scale.max() < 1e140 and np.isfinite(moments.yy)):
        return None
    correlations = moments.xx / scale / scale[:, None]
    np.fill_diagonal(correlations, 1)
    try:
        inverse = _invert_lower(np.asarray(np.linalg.cholesky(correlations), np.float64))
    except np.linalg.LinAlgError:
        return None
    inflation = float(np.square(inverse).sum(axis=0).max())
    if not inflation < MOST_INFLATION:
        return None
    root = inverse.T / scale[:, None]
    weights = root @ (moments.xy @ root)
    return Solution(
        weights, moments.x_mean, moments.y_mean, "Cholesky", len(scale), inflation, root
    )


def _invert_lower(lower: Floats) -> Floats:
    """By halves, since NumPy's inverse does not know that half of the matrix is zero."""
    if (half := len(lower) // 2) < 32:
        return np.asarray(np.linalg.inv(lower), np.float64)
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = top = _invert_lower(lower[:half, :half])
    inverse[half:, half:] = bottom = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -bottom @ (lower[half:, :half] @ top)
    return inverse


def _means(objective: LinearObjective) -> tuple[Floats, float]:
    if not objective.intercept:
        return np.zeros(objective.terms), 0.0
    X, y, shares = objective.X, objective.y, objective.weighted(np.ones(objective.rows))
    shares /= objective.rows
    constant = X.min(axis=0) == X.max(axis=0)
    return np.where(constant, X[0], shares @ X), float(shares @ y)


def _row_scales(objective: LinearObjective) -> Floats:
    """With these, sums of squares are weighted means."""
    return np.sqrt(objective.weighted(np.ones(objective.rows)) / objective.rows)


def _by_svd(objective: LinearObjective) -> Solution:
    """Never squares the terms, and scales each to length 1 so that units decide nothing."""
    x_mean, y_mean = _means(objective)
    triangle = _triangle(objective, x_mean, y_mean)
    matrix, target = triangle[:, :-1], triangle[:, -1]
    peak = np.abs(matrix).max(axis=0)
    varying = np.flatnonzero(peak > 0)
    weights = np.zeros(objective.terms)
    if not len(varying):
        return Solution(weights, x_mean, y_mean, "QR and SVD", 0)
    scale = peak[varying] * np.linalg.norm(matrix[:, varying] / peak[varying], axis=0)
    left, values, right = np.linalg.svd(matrix[:, varying] / scale, full_matrices=False)

    # A direction is real if it exceeds the rounding of the raw terms that it combines.
    offsets = np.abs(x_mean + raw_scaling(objective)[0] / raw_scaling(objective)[1])[varying]
    rounding = np.sqrt(right**2 @ np.square(offsets / scale))
    real = values > EPSILON * (2 * rounding + values[0] * max(len(varying), objective.rows**0.5, 8))
    directions = right[real].T
    if 0 < real.sum() < len(varying):
        directions = _least_norm(directions, scale)
    root = directions / values[real] / scale[:, None]
    weights[varying] = root @ (target @ left[:, real])
    rank = int(real.sum())
    inverse_root = root if rank == objective.terms else None
    return Solution(weights, x_mean, y_mean, "QR and SVD", rank, root=inverse_root)


def _triangle(objective: LinearObjective, x_mean: Floats, y_mean: float) -> Floats:
    """R of the centred [X y] = QR, block by block. Ridge is an extra row for each term."""
    terms, scales = objective.terms, _row_scales(objective)
    triangle: Floats = np.sqrt(objective.l2) * np.eye(terms if objective.l2 else 0, terms + 1)
    for part in blocks(objective.rows, terms):
        rows = np.column_stack([objective.X[part] - x_mean, objective.y[part] - y_mean])
        stacked = np.vstack([rows * scales[part, None], triangle])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    if not np.isfinite(triangle).all():
        raise InputError("The values are too large to fit. Give them in larger units.")
    return triangle


def _least_norm(directions: Floats, scale: Floats) -> Floats:
    """Directions with the same effect on the fit, and the least length in the design's units."""
    # A term that depends on no other has a fixed weight. Its units must not sway the rest.
    dependent = np.square(directions).sum(axis=1) < 1 - 1e-12
    if not dependent.any():
        return directions
    units = np.where(dependent, np.maximum(scale / scale[dependent].max(), 1e-8), 1)[:, None]
    basis, triangle = np.linalg.qr(units * directions)
    shortest: Floats = units * np.linalg.solve(triangle, basis.T).T
    return shortest


def _wide_ridge(objective: LinearObjective) -> Solution:
    """With far more terms than rows, work in the space that the rows span."""
    (x_mean, y_mean), scales = _means(objective), _row_scales(objective)
    left, values, right = np.linalg.svd((objective.X - x_mean) * scales[:, None], False)
    shrunk = 1 / (values + objective.l2 / values)
    weights = (shrunk * (((objective.y - y_mean) * scales) @ left)) @ right
    return Solution(weights, x_mean, y_mean, "SVD", objective.terms)


def raw_scaling(objective: LinearObjective) -> tuple[Floats, Floats]:
    """(shift, spread) with design = (raw term − shift) / spread."""
    preprocessor = objective.problem.preprocessor
    if preprocessor.shift is None or preprocessor.scale is None:
        return np.zeros(objective.terms), np.ones(objective.terms)
    return preprocessor.shift, preprocessor.scale
