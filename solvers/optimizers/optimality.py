"""The optimality test of an optimizer that has no duality gap: Newton's decrement.

½gᵀH⁻¹g is the decrease that the local quadratic still expects. Unlike the length of a step or of
the gradient, it is the same in every basis, so no unit or offset can make it small (Boyd and
Vandenberghe, section 9.5).
"""

import math

import numpy as np

from ..common.data import Floats, Ints
from ..common.errors import InputError
from .objective import EmpiricalRisk

ROUNDING = 1e-6
"""The fraction of the objective that may remain when rounding errors stop an optimizer first."""
PERFECT_FIT = 1e-14  # of the loss with no features


def remaining_decrease(risk: EmpiricalRisk, theta: Floats) -> float:
    """Estimate how far the objective at θ is above its minimum; infinity if that is unknown."""
    if (conditioned := risk.reparametrised()) is not risk and not risk.is_reparametrised:
        risk, theta = conditioned, conditioned.from_declared(theta)
    if risk.lost_precision():
        return math.inf
    gradient, entries = risk.gradient(theta), None
    if risk.has_l1:
        gradient, entries = shortest_subgradient(gradient, theta, risk.l1)
        if not len(entries):
            return 0.0
    try:
        return risk.hessian(theta).newton_step(gradient, entries).expected_decrease
    except InputError:  # the Hessian overflows, as it may at a random start
        return math.inf


def shortest_subgradient(gradient: Floats, theta: Floats, l1: Floats) -> tuple[Floats, Ints]:
    """The shortest subgradient with the L1 penalty, and the entries that are free to move."""
    excess = np.sign(gradient) * np.maximum(np.abs(gradient) - l1, 0)
    shortest = np.where(theta == 0, excess, gradient + l1 * np.sign(theta))
    return shortest, np.flatnonzero((theta != 0) | (excess != 0))


def is_negligible(decrease: float, value: float, scale: float, tolerance: float) -> bool:
    """Whether so small a decrease is within the tolerance, or within the objective's rounding."""
    return decrease <= max(tolerance, ROUNDING) * min(abs(value), scale) + PERFECT_FIT * scale
