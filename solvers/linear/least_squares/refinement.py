"""Iterative refinement, which recovers the digits lost by rounding the terms.

Rounded powers and scaled columns already pose a slightly different problem. So the residuals
are worked out from the raw columns in double-double, and the float64 solution only preconditions.
"""

from fractions import Fraction

import numpy as np

from ...common.data import Floats, kernel_ready
from ...core.capabilities import Weights
from ...runtime.threads import over_rows
from ..centred_powers import term_recurrence
from ..design import raw_scaling
from ..objective import LinearObjective
from .double_double import accumulate, residual_correlations
from .factorisation import Solution

MAX_ROUNDS = 12
BLOCK_ROWS = 16_384


def refine(objective: LinearObjective, solution: Solution) -> tuple[Floats, Weights] | None:
    """θ on the design, and the weights in the data's own units; None if it does not help."""
    assert solution.root is not None
    shift, scale = raw_scaling(objective.problem)
    centres = shift + solution.x_mean * scale
    # The model is θ₀ + Σ θⱼ·(raw term − centre), with θ in double-double.
    theta = np.zeros((2, objective.design.n_features + 1))
    theta[0] = np.append(solution.y_mean, solution.weights / scale)

    best, least = None, np.inf
    for _ in range(MAX_ROUNDS):
        rhs = _correlations(objective, centres, theta)
        along = (rhs[1:] / scale - objective.ridge * scale * theta[0, 1:]) @ solution.root
        change = np.append(rhs[0] * objective.design.has_intercept, solution.root @ along / scale)
        error = float(np.hypot(change[0], np.linalg.norm(along)))  # of the fitted values
        if not error < least:
            break
        accumulate(theta, change)
        best, least = theta.copy(), error
        if (np.abs(change) <= 1e-13 * np.abs(theta[0])).all():
            break
    if best is None or not np.isfinite(best).all():
        return None

    weights = best[0, None, 1:]
    unscaled = Weights(_value_at(best, centres, np.zeros_like(shift)), weights)
    return objective.design.pack(_value_at(best, centres, shift), weights * scale), unscaled


def _correlations(objective: LinearObjective, centres: Floats, theta: Floats) -> Floats:
    """The mean of residual·(term − centre), for the constant and then each term."""
    parents, lasts = (np.append(0, of) for of in term_recurrence(objective.problem.preprocessor))
    base, y = kernel_ready(objective.problem.base), kernel_ready(objective.problem.y)
    weights, centres = objective.design.weights(), np.append(0, centres)

    def block(start: int, stop: int) -> Floats:
        rows, work, sums = slice(start, stop), np.empty((4, len(centres))), np.zeros_like(theta)
        residual_correlations(
            base[rows], parents, lasts, centres, y[rows], weights[rows], theta, work, sums
        )
        return sums

    total = np.zeros_like(theta)
    for high, low in over_rows(block, objective.n_samples, BLOCK_ROWS):
        accumulate(total, high)
        accumulate(total, low)
    mean: Floats = total[0] / objective.n_samples
    return mean


def _value_at(theta: Floats, centres: Floats, terms: Floats) -> Floats:
    """The model at the given raw terms, in exact arithmetic since nearly all of it may cancel."""
    constant, *weights = (Fraction(high) + Fraction(low) for high, low in theta.T.tolist())
    parts = zip(weights, terms.tolist(), centres.tolist(), strict=True)
    return np.array([float(constant + sum(w * (Fraction(t) - Fraction(c)) for w, t, c in parts))])
