"""Combine the terms into uncorrelated components, on which every optimizer is accurate."""

import numpy as np

from ...common.data import Floats
from ...runtime.clock import compiling
from ..triangular import significant

MIN_DAMPING = 1e-11
"""A ridge on terms of unit length, just strong enough that rounding errors are not fitted."""


def whiten(triangle: Floats, rounding: Floats, n_samples: int) -> Floats:
    """Return terms by components, leaving out the combinations of terms that are zero.

    `triangle` is the R of the terms' QR, and `rounding` each term's error in units of ε.
    """
    lengths = _lengths(triangle)
    _, values, right = np.linalg.svd(triangle / lengths, full_matrices=False)
    real = significant(values, right, rounding / lengths, n_samples)
    if not real.any():
        return np.zeros((len(lengths), 1))
    components: Floats = right[real].T / values[real] / lengths[:, None]
    return components


def whiten_with_ridge(triangle: Floats, to_design: Floats, l2: float) -> tuple[Floats, Floats]:
    """Return the terms by components, and the design's weights by components.

    The ridge acts on the design's weights, `to_design` times the terms'. This is the generalised
    SVD (Golub and Van Loan, section 6.1.6), scaled so that the ridge is still l2·‖θ‖².
    """
    with compiling:
        from scipy.linalg import qr, solve_triangular  # slow to import

    lengths, size = _lengths(triangle), len(to_design)
    penalty = np.sqrt(l2) * to_design / lengths
    stacked = np.vstack([penalty, MIN_DAMPING * np.eye(size), triangle / lengths])
    # With the largest rows first and the columns pivoted, QR is accurate in every row.
    order = np.argsort(-np.abs(stacked).max(axis=1), kind="stable")
    q, r, pivots = qr(stacked[order], mode="economic", pivoting=True)
    q = q[np.argsort(order)]
    _, sines, right = np.linalg.svd(q[: 2 * size], full_matrices=False)
    rotation = right.T / sines
    components = np.empty((size, size))
    components[pivots] = solve_triangular(r, np.sqrt(l2) * rotation)
    return components / lengths[:, None], q[:size] @ rotation


def _lengths(triangle: Floats) -> Floats:
    lengths = np.hypot.reduce(triangle, axis=0, initial=0)  # which squares nothing
    return np.where(lengths > 0, lengths, 1)
