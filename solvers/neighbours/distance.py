"""Minkowski distances, compiled.

The search compares *reduced* distances, which are in the same order and cheaper: for p = 2 the
square of the distance, and otherwise the distance itself.
"""

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel

POWER_OPERATIONS = 100  # the work of one |x − z|^p, where a square takes 1


def operations_per_feature(p: float) -> int:
    return 1 if p in (1, 2, np.inf) else POWER_OPERATIONS


@kernel(inner=True)
def accumulate(distance: float, difference: float, p: float) -> float:
    """Add one feature. For p other than 1, 2 and ∞ the result is only a lower bound: that of ∞."""
    if p == 2:
        return distance + difference * difference
    size = abs(difference)
    if p == 1:
        return distance + size
    return size if size > distance else distance


@kernel(inner=True)
def box_distance(query: Floats, lower: Floats, upper: Floats, p: float) -> float:
    """Return a lower bound of the reduced distance to any point in a box."""
    distance = 0.0
    for feature in range(len(query)):
        below, above = lower[feature] - query[feature], query[feature] - upper[feature]
        outside = below if below > above else above
        distance = accumulate(distance, outside if outside > 0 else 0.0, p)
    return distance


@kernel(inline=True)
def exact_distance(bound: float, points: Floats, slot: int, query: Floats, p: float) -> float:
    """Turn what `accumulate` found for points[:, slot] into the reduced distance."""
    if p == 1 or p == 2 or p == np.inf or not 0 < bound < np.inf:
        return bound
    total = 0.0  # in units of the largest difference, no power can overflow
    for feature in range(len(query)):
        total += (abs(points[feature, slot] - query[feature]) / bound) ** p
    distance: float = bound * total ** (1 / p)
    return distance
