"""Whether gradient descent has converged, once its steps have become small.

Small steps prove nothing: a rate that has decayed, or a feature in the wrong unit, gives them too.
So the objective is compared with its minimum.
"""

import math
from dataclasses import dataclass

from ...common.data import Floats
from ..base import VANISHED_LOSS
from ..lbfgs import Lbfgs
from ..objective import EmpiricalRisk
from ..optimality import remaining_decrease
from .curvature import WithoutL1

MIN_FRACTION_AT_CORNERS = 0.01  # gradient steps only circle the minimum of a loss with corners
PROBE_STEPS, SINGULAR_PROBE_STEPS = 50, 10
MIN_WAIT = 50  # epochs


def lowest_value(risk: EmpiricalRisk, theta: Floats) -> float:
    """The minimum, exactly or as estimated from θ; −∞ if it cannot be estimated."""
    if (minimum := risk.minimum()) is not None:
        return minimum
    if risk.properties.smooth and not risk.properties.singular:
        return risk.value(theta) - remaining_decrease(risk, theta)
    if risk.lost_precision():
        return -math.inf
    # L-BFGS gets near the minimum across corners too (Lewis and Overton, 2013).
    probe = Lbfgs(WithoutL1(risk) if risk.has_l1 else risk, theta.copy())
    probe.run_to_end(SINGULAR_PROBE_STEPS if risk.properties.singular else PROBE_STEPS)
    return min(risk.value(theta), risk.value(probe.position()))


def is_near_minimum(risk: EmpiricalRisk, theta: Floats, tolerance: float) -> bool:
    """Whether a plateau is more than slow progress: L-BFGS gets little further from it either."""
    value, near = risk.value(theta), math.sqrt(tolerance) * risk.loss_scale()
    return 0 <= value <= near or value - lowest_value(risk, theta) <= near


@dataclass
class ConvergenceTest:
    risk: EmpiricalRisk
    tolerance: float
    lowest: float | None = None
    _waiting_since: int = 0
    _value_then: float = math.nan

    def passes(self, theta: Floats, value: float) -> bool:
        """Whether the value is near the minimum, which is estimated again before saying so."""
        scale = min(self.risk.loss_scale(), self.risk.loss_scale_at(theta))
        if self.lowest is None or self._is_near(value, self.lowest, scale):
            self.lowest = lowest_value(self.risk, theta)
        return self._is_near(value, self.lowest, scale)

    def _is_near(self, value: float, lowest: float, scale: float) -> bool:
        fraction = math.sqrt(self.tolerance)
        if not self.risk.properties.smooth:
            fraction = max(fraction, MIN_FRACTION_AT_CORNERS)
        return value - lowest <= fraction * min(abs(lowest), scale) + self.tolerance * scale

    def has_stalled(self, value: float, epoch: int, max_epochs: float) -> bool:
        """Whether `max_epochs` more epochs at the recent pace would close under 1% of the gap."""
        assert self.lowest is not None
        if self.risk.properties.flattens and 0 <= self.lowest < VANISHED_LOSS:
            return False  # the classes are separable, so every descent slows down without end
        waited = epoch - self._waiting_since
        if waited < MIN_WAIT and not math.isnan(self._value_then):
            return False
        progress = abs(self._value_then - value) / waited * max_epochs
        self._waiting_since, self._value_then = epoch, value
        return progress < 0.01 * (value - self.lowest)

    def cost(self) -> float:
        if self.risk.properties.singular:
            return 4 * SINGULAR_PROBE_STEPS * self.risk.pass_cost()
        return 20 * (self.risk.hessian_cost() + 10 * self.risk.pass_cost()) + self.risk.size**3
