"""The duality gap of a linear model with the elastic net penalty."""

import numpy as np

from ..common.data import Floats
from ..core.loss_properties import LossProperties
from .design import Design


def duality_gap(
    design: Design,
    loss: LossProperties,
    l1: float,
    l2: float,
    penalty: float,
    theta: Floats,
    value: float,
    gradient: Floats,
) -> float:
    """A bound on how far the objective's value at θ is above its minimum.

    The dual point is the derivative of each row's loss, scaled so that it is feasible. With ridge
    every scale is feasible, so 1 is tried too.
    """
    intercepts, weights = design.unpack(theta)
    by_intercept, by_weight = design.unpack(gradient)
    by_weight = by_weight - 2 * l2 * weights
    mean_loss, along = max(value - penalty, 0), float(np.vdot(by_weight, weights))
    largest = float(np.abs(by_weight).max())
    dual_scale = l1 / largest if largest > l1 else 1.0
    # For a loss that is not quadratic the first term is an upper bound, by convexity.
    gap = (1 - dual_scale) ** (2 if loss.quadratic else 1) * mean_loss + dual_scale * along
    if l2:
        excess = np.maximum(np.abs(by_weight) - l1, 0)
        gap = min(gap, along + float(np.vdot(excess, excess)) / (4 * l2))
    return max(gap + penalty, 0) + float(np.abs(by_intercept) @ (1 + np.abs(intercepts)))
