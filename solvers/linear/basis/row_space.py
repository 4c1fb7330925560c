"""With more terms than rows, a ridge keeps the weights in the span of the rows.

Any other part of them changes no score, and only adds to the penalty. If XXᵀ = LLᵀ, then the
columns of XᵀL⁻ᵀ are an orthonormal basis of that span, and in it the design is the square matrix L.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf

from ...common.data import Floats, Ints
from ...core.capabilities import Weights
from ...runtime.products import cross_product, product
from ..design import Design
from .basis import Basis

MIN_RIDGE = 1e-9  # of the largest |x|²; a weaker one would let the rounding of XXᵀ be fitted


@dataclass(frozen=True, eq=False, kw_only=True)
class RowSpace(Basis):
    """X is L. The components are never formed, which would take longer than XXᵀ does."""

    terms: Floats
    """The design, less `centres`."""
    independent: Ints
    """The rows that span the others, in the order that makes their part of L a triangle."""

    @property
    def has_components(self) -> bool:
        return True

    @property
    def purpose(self) -> str:
        return "For speed, the terms are combined into at most one component for each row"

    def design_weights(self, intercepts: Floats, weights: Floats) -> Weights:
        by_row = np.zeros((len(weights), len(self.X)))
        by_row[:, self.independent] = self._solve(weights, transposed=True)
        return super().design_weights(intercepts, product(by_row, self.terms))

    def coordinates(self, theta: Floats, declared: Design, own: Design, l2: float) -> Floats:
        intercepts, weights = declared.unpack(super().coordinates(theta, declared, own, l2))
        if not weights.any():  # the usual start, which needs no pass over the terms
            return own.pack(intercepts, weights[:, : own.n_features])
        scores = product(weights, self.terms.T)
        return own.pack(intercepts, self._solve(scores[:, self.independent]))

    def _solve(self, rows: Floats, *, transposed: bool = False) -> Floats:
        """Multiply each row by the inverse of L's triangle."""
        triangle = self.X[self.independent]
        solved = solve_triangular(
            triangle, rows.T, "T" if transposed else "N", lower=True, check_finite=False
        )
        return np.asarray(solved.T)


def row_space(centred: Basis, l2: float) -> RowSpace | None:
    """The basis for terms that are at most centred; None if the ridge is too weak for it."""
    inner_products = cross_product(centred.X.T)
    if not 0 < MIN_RIDGE * inner_products.diagonal().max() < l2:
        return None
    # Cholesky's method with pivoting stops once the remaining rows depend on those it has taken.
    factor, pivots, rank, _ = dpstrf(inner_products.T, lower=True, overwrite_a=True)
    order, L = pivots.astype(np.int64) - 1, np.empty((len(factor), rank))
    L[order] = np.tril(factor[:, :rank])
    shifts = centred.centres, centred.target_offset, centred.design_centres
    return RowSpace(L, *shifts, terms=centred.X, independent=order[:rank])
