"""Sequential minimal optimisation (SMO), with the second-order working set selection of Fan, Chen
and Lin (2005), as in libsvm. One dual problem serves classification and regression:

    minimise  ½ βᵀKβ − yᵀβ + ε Σ |βₜ|    subject to  Σ βₜ = 0  and  lowerₜ ≤ βₜ ≤ upperₜ

I_up holds the multipliers that may increase, and I_low those that may decrease. Let rₜ be the
negative derivative of the objective by βₜ, on the side to which it would move. β is optimal when

    m = max {rₜ : t in I_up}  ≤  M = min {rₜ : t in I_low}.
"""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from .kernel_cache import KernelCache, cached_row
from .packed_argmax import LOWEST, pack, unpack_index

TAU = 1e-12  # replaces a curvature that is not positive
ALMOST_ONE = 1 - 1e-12  # allows for rounding


class Variables(NamedTuple):
    """One entry for each multiplier."""

    rows: Ints  # its training row
    beta: Floats
    lower: Floats
    upper: Floats
    gradient: Floats  # Kβ − y
    up_offset: Floats  # r = up_offset − gradient: it is ∓ε in I_up, and −∞ outside
    low_offset: Floats  # r = low_offset − gradient: it is ∓ε in I_low, and +∞ outside


class Violation(NamedTuple):
    m: float
    M: float
    i: int  # the multiplier that attains m


class PairUpdate(NamedTuple):
    """The numbers of one step, for the explanation."""

    rows: tuple[int, int]
    r: tuple[float, float]
    before: tuple[float, float]
    after: tuple[float, float]
    curvature: float
    step_size: float
    decrease: float


NO_UPDATE = PairUpdate((0, 0), (0.0, 0.0), (0.0, 0.0), (0.0, 0.0), 0.0, 0.0, 0.0)


@kernel(allocates=False)
def optimise(
    v: Variables,
    cache: KernelCache,
    violation: Violation,
    objective: float,
    epsilon: float,
    tolerance: float,
    max_steps: int,
) -> tuple[int, float, Violation, PairUpdate]:
    """Update pairs until m − M ≤ tolerance, or until `max_steps` are taken."""
    steps, update, diagonal = 0, NO_UPDATE, cache.source.diagonal
    while steps < max_steps and violation.m - violation.M > tolerance:
        i = violation.i
        K_i = cached_row(cache, i)
        j = select_j(v, violation.m, diagonal, diagonal[i], K_i)
        K_j = cached_row(cache, j)

        update = solve_pair(v, i, j, diagonal[i] + diagonal[j] - 2 * K_i[j], epsilon)
        update_gradient(v.gradient, update.step_size, K_i, K_j)
        violation = select_i(v, violation.m)

        steps, objective = steps + 1, objective - update.decrease
    return steps, objective, violation, update


@kernel(allocates=False)
def select_i(v: Variables, previous_m: float) -> Violation:
    """Find m and M. The working set starts with the i that attains m."""
    highest, lowest = LOWEST, LOWEST
    for t in range(len(v.gradient)):
        # `pack` keeps ten digits, so it is given differences from a value that is near m and M.
        highest = max(highest, pack(v.up_offset[t] - v.gradient[t] - previous_m, t))
        lowest = max(lowest, pack(previous_m - (v.low_offset[t] - v.gradient[t]), t))
    i, j = unpack_index(highest), unpack_index(lowest)
    return Violation(v.up_offset[i] - v.gradient[i], v.low_offset[j] - v.gradient[j], i)


@kernel(inner=True)
def select_j(v: Variables, m: float, diagonal: Floats, K_ii: float, K_i: Floats) -> int:
    """Find the j in I_low that promises the largest decrease together with i: b² / 2a."""
    best = LOWEST
    for t in range(len(v.gradient)):
        b = m - (v.low_offset[t] - v.gradient[t])
        a = K_ii + diagonal[t] - 2 * K_i[t]
        gain = b * b / (a if a > TAU else TAU)
        best = max(best, pack(gain if b > 0 else -1.0, t))
    return unpack_index(best)


@kernel(inner=True)
def solve_pair(v: Variables, i: int, j: int, a: float, epsilon: float) -> PairUpdate:
    """Minimise along (βᵢ + λ, βⱼ − λ), where the objective is a parabola of curvature a.

    The parabola ends at a bound, or at the kink of |β| at 0.
    """
    r_i, r_j = v.up_offset[i] - v.gradient[i], v.low_offset[j] - v.gradient[j]
    old_i, old_j = v.beta[i], v.beta[j]
    limit_i = 0.0 if old_i < 0 else v.upper[i]
    limit_j = 0.0 if old_j > 0 else v.lower[j]
    step_size = min((r_i - r_j) / max(a, TAU), min(limit_i - old_i, old_j - limit_j))

    # A multiplier that reaches its limit is put exactly on it, or it would count as free.
    new_i = limit_i if step_size >= ALMOST_ONE * (limit_i - old_i) else old_i + step_size
    new_j = limit_j if step_size >= ALMOST_ONE * (old_j - limit_j) else old_j - step_size
    set_multiplier(v, i, new_i, epsilon)
    set_multiplier(v, j, new_j, epsilon)

    decrease = step_size * (r_i - r_j - 0.5 * a * step_size)
    rows = v.rows[i], v.rows[j]
    return PairUpdate(rows, (r_i, r_j), (old_i, old_j), (new_i, new_j), a, step_size, decrease)


@kernel(inner=True)
def set_multiplier(v: Variables, t: int, beta: float, epsilon: float) -> None:
    """Set βₜ, and with it whether t is in I_up and in I_low."""
    v.beta[t] = beta
    v.up_offset[t] = -np.inf if beta >= v.upper[t] else (epsilon if beta < 0 else -epsilon)
    v.low_offset[t] = np.inf if beta <= v.lower[t] else (-epsilon if beta > 0 else epsilon)


@kernel(inner=True)
def update_gradient(gradient: Floats, step_size: float, K_i: Floats, K_j: Floats) -> None:
    for t in range(len(gradient)):
        gradient[t] += step_size * (K_i[t] - K_j[t])
