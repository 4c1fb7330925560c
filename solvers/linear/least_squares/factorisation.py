"""Least squares and ridge: Cholesky when that is accurate, otherwise QR and the SVD."""

from dataclasses import dataclass

import numpy as np

from ...common.data import Floats
from ...runtime.products import product
from ..blocks import blocks
from ..design import Design
from ..triangular import significant, triangular_factor

MAX_INFLATION = 1e7
"""Cholesky loses about as many digits as the largest variance inflation factor has."""
MAX_WIDE_TERMS = 1500


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    x_mean: Floats
    y_mean: float
    method: str
    rank: int
    inflation: float = np.inf
    root: Floats | None = None
    """B with B·Bᵀ = (covariance + ridge)⁻¹, if there is an inverse. It preconditions refinement."""

    @property
    def intercept(self) -> float:
        return self.y_mean - float(self.x_mean @ self.weights)


def solve(design: Design, l2: float, shifts: Floats | float) -> Solution:
    """Solve least squares with the ridge `l2`. Scaling has taken `shifts` from the terms."""
    wide = design.n_features > design.n_samples
    if wide and l2 and design.n_features > MAX_WIDE_TERMS:
        return _wide_ridge(design, l2)
    quick = _by_cholesky(design, l2) if l2 or not wide else None
    return quick or _by_svd(design, l2, shifts)


def _by_cholesky(design: Design, l2: float) -> Solution | None:
    gram = design.gram
    scale = np.sqrt(gram.xx.diagonal() + l2)
    if not (scale.min() > 1e-140 and scale.max() < 1e140 and np.isfinite(gram.yy)):
        return None
    correlations = gram.xx / scale / scale[:, None]
    np.fill_diagonal(correlations, 1)
    try:
        inverse = _invert_lower(np.asarray(np.linalg.cholesky(correlations), np.float64))
    except np.linalg.LinAlgError:
        return None
    inflation = float(np.square(inverse).sum(axis=0).max())
    if not inflation < MAX_INFLATION:
        return None
    root = inverse.T / scale[:, None]
    weights = root @ (gram.xy @ root)
    return Solution(weights, gram.x_mean, gram.y_mean, "Cholesky", len(scale), inflation, root)


def _invert_lower(lower: Floats) -> Floats:
    """Invert a triangular matrix by blocks. NumPy ignores its zeros, and SciPy holds the GIL."""
    if (half := len(lower) // 2) < 32:
        return np.asarray(np.linalg.inv(lower), np.float64)
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = top = _invert_lower(lower[:half, :half])
    inverse[half:, half:] = bottom = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -product(bottom, product(lower[half:, :half], top))
    return inverse


def _means(design: Design) -> tuple[Floats, float]:
    if not design.has_intercept:
        return np.zeros(design.n_features), 0.0
    X, y, weights = design.X, design.y, design.weights()
    weights /= design.n_samples
    constant = X.min(axis=0) == X.max(axis=0)
    return np.where(constant, X[0], weights @ X), float(weights @ y)


def _row_scales(design: Design) -> Floats:
    """The factor for each row that turns sums of squares into weighted means."""
    return np.sqrt(design.weights() / design.n_samples)


def _by_svd(design: Design, l2: float, shifts: Floats | float) -> Solution:
    """Solve by QR and the SVD, on terms of unit norm so that their units do not set the rank."""
    x_mean, y_mean = _means(design)
    triangle = _triangle(design, l2, x_mean, y_mean)
    matrix, target = triangle[:, :-1], triangle[:, -1]
    peak = np.abs(matrix).max(axis=0)
    varying = np.flatnonzero(peak > 0)
    weights = np.zeros(design.n_features)
    if not len(varying):
        return Solution(weights, x_mean, y_mean, "QR and SVD", 0)
    scale = peak[varying] * np.linalg.norm(matrix[:, varying] / peak[varying], axis=0)
    left, values, right = np.linalg.svd(matrix[:, varying] / scale, full_matrices=False)

    offsets = np.abs(x_mean + shifts)[varying]  # which set the terms' rounding
    real = significant(values, right, offsets / scale, design.n_samples)
    directions = right[real].T
    if 0 < real.sum() < len(varying):
        directions = _least_norm(directions, scale)
    root = directions / values[real] / scale[:, None]
    weights[varying] = root @ (target @ left[:, real])
    rank = int(real.sum())
    inverse_root = root if rank == design.n_features else None
    return Solution(weights, x_mean, y_mean, "QR and SVD", rank, root=inverse_root)


def _triangle(design: Design, l2: float, x_mean: Floats, y_mean: float) -> Floats:
    """R of the centred [X y] = QR, block by block. Ridge is an extra row for each term."""
    n_terms, scales = design.n_features, _row_scales(design)
    rows = (
        np.column_stack([design.X[part] - x_mean, design.y[part] - y_mean]) * scales[part, None]
        for part in blocks(design.n_samples, n_terms)
    )
    return triangular_factor(np.sqrt(l2) * np.eye(n_terms if l2 else 0, n_terms + 1), rows)


def _least_norm(directions: Floats, scale: Floats) -> Floats:
    """Directions with the same effect on the fit, and the least length in the design's units."""
    # A term that depends on no other has a fixed weight. Its units must not affect the rest.
    dependent = np.square(directions).sum(axis=1) < 1 - 1e-12
    if not dependent.any():
        return directions
    units = np.where(dependent, np.maximum(scale / scale[dependent].max(), 1e-8), 1)[:, None]
    basis, triangle = np.linalg.qr(units * directions)
    shortest: Floats = units * np.linalg.solve(triangle, basis.T).T
    return shortest


def _wide_ridge(design: Design, l2: float) -> Solution:
    """With far more terms than rows, work in the space that the rows span."""
    (x_mean, y_mean), scales = _means(design), _row_scales(design)
    left, values, right = np.linalg.svd((design.X - x_mean) * scales[:, None], False)
    shrunk = 1 / (values + l2 / values)
    weights = (shrunk * (((design.y - y_mean) * scales) @ left)) @ right
    return Solution(weights, x_mean, y_mean, "SVD", design.n_features)
