"""The inverse of the information matrix XᵀWX, and the terms that are aliased in it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...common.data import Floats, Ints
from ...runtime.pausing import checkpoint
from ...runtime.products import cross_product
from ..gram import EPSILON
from ..triangular import triangular_factor
from .terms import CentredTerms
from .validity import NoInferenceError

MAX_INFLATION = 1e5
"""Cholesky loses about as many digits as the largest variance inflation factor has."""
MIN_GAP = 1000
"""The rank is clear only if every term that is kept exceeds its rounding error by this factor."""
SAFETY = 10  # times its rounding error, for a number to count as other than zero


@dataclass(frozen=True, eq=False)
class Covariance:
    """(XᵀWX)⁻¹ for the centred terms X, less each one that depends on those before it."""

    root: Floats
    """B with B·Bᵀ = (XᵀWX)⁻¹: terms by the rank. The rows of the dependent terms are zero."""
    dependent: Ints
    null: Floats
    """For each dependent term, a column of weights that gives every row the score 0."""
    tolerances: Floats
    """The length that rounding alone could give to the scores of each of those columns."""

    @property
    def rank(self) -> int:
        return int(self.root.shape[1])

    def deviations(self, combinations: Floats) -> Floats:
        """√(cᵀ(XᵀWX)⁻¹c) for each row c."""
        return np.asarray(np.hypot.reduce(combinations @ self.root, axis=1, initial=0))

    def along_null(self, combinations: Floats) -> Floats:
        """How far each column of `null` changes each combination of the weights, less rounding."""
        changes = combinations @ self.null
        errors = SAFETY * np.outer(self.deviations(combinations), self.tolerances)
        return np.where(np.abs(changes) > errors, changes, 0)

    def is_estimable(self, combinations: Floats) -> NDArray[np.bool_]:
        """Whether each combination has the same value in all of the equally good fits."""
        return np.asarray(~self.along_null(combinations).any(axis=1))


def invert_information(
    terms: CentredTerms, design: Floats, weights: Floats, residuals: Floats
) -> tuple[Covariance, Floats]:
    """Return the covariance for rows of these weights, and Xᵀ·residuals from the same pass."""
    roots = np.sqrt(weights)[:, None]
    gram, gradient = np.zeros((terms.size, terms.size)), np.zeros(terms.size)
    for rows, columns in terms.in_blocks(design):
        gradient += residuals[rows] @ columns
        columns *= roots[rows]
        gram += cross_product(columns)
    if not (np.isfinite(gram).all() and np.isfinite(terms.to_raw).all()):
        raise NoInferenceError("they overflow", "Lower features.degree, or rescale the columns.")
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1
    rounding = terms.rounding(lengths / np.sqrt(weights.sum() or 1))
    covariance = _by_cholesky(gram / lengths / lengths[:, None], terms.order)
    if covariance is None:
        scaled = (columns * roots[rows] / lengths for rows, columns in terms.in_blocks(design))
        triangle = triangular_factor(gram[:0], scaled)
        covariance = _by_gram_schmidt(triangle, terms.order, rounding, len(design))
    root, null = covariance.root / lengths[:, None], covariance.null / lengths[:, None]
    return Covariance(root, covariance.dependent, null, covariance.tolerances), gradient


def _by_cholesky(correlations: Floats, order: Ints) -> Covariance | None:
    root = np.zeros((len(correlations), len(order)))
    with suppress(np.linalg.LinAlgError):
        root[order] = np.linalg.inv(np.linalg.cholesky(correlations[np.ix_(order, order)])).T
        if np.square(root).sum(axis=1).max() < MAX_INFLATION:
            return Covariance(root, order[:0], root[:, :0], np.zeros(0))
    return None


def _by_gram_schmidt(triangle: Floats, order: Ints, rounding: Floats, n_samples: int) -> Covariance:
    """Orthogonalise the unit columns in order, and set aside each of which only rounding is left.

    The SVD would give the rank, but not which terms to leave out. R's `lm` drops the later ones.
    """
    size, rank, gap = triangle.shape[1], 0, np.inf
    basis, root = np.zeros((size, len(triangle))), np.zeros((size, size))
    dependent, null, tolerances = [], [], []
    errors = 4 * rounding + np.sqrt(size) * max(size, n_samples**0.5, 8)
    for term in order:
        checkpoint()
        left, projection = triangle[:, term].copy(), np.zeros(rank)
        for _ in range(2):  # the second time removes the first's rounding
            along = basis[:rank] @ left
            left -= along @ basis[:rank]
            projection += along
        weights = -projection @ root[:rank]
        weights[term] = 1
        length, tolerance = np.linalg.norm(left), EPSILON * np.linalg.norm(weights * errors)
        if length > tolerance:
            basis[rank], root[rank] = left / length, weights / length
            rank, gap = rank + 1, min(gap, float(length / tolerance))
        else:
            dependent.append(term)
            null.append(weights)
            tolerances.append(tolerance)
    if dependent and gap < MIN_GAP:
        raise NoInferenceError(
            "the terms are almost collinear",
            "Rounding hides which of them are independent; use fewer, or a lower degree.",
        )
    columns = np.reshape(null, (-1, size)).T
    return Covariance(root[:rank].T, np.array(dependent, np.int64), columns, np.array(tolerances))
