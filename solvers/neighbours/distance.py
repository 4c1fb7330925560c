"""Minkowski distances, compiled.

The search compares *reduced* distances, which are in the same order and cheaper: for p = 2 the
square of the distance, and otherwise the distance itself.
"""

from typing import Any

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import broadcast, load

CHEAP_POWERS = (1, 2, np.inf)
POWER_OPERATIONS = 100  # the work of one |x − z|^p, where a square takes 1


def operations_per_feature(p: float) -> int:
    return 1 if p in CHEAP_POWERS else POWER_OPERATIONS


def from_reduced(distances: Floats, p: float) -> Floats:
    return np.sqrt(distances) if p == 2 else distances


@kernel(inner=True)
def to_points(query: Floats, points: Floats, p: float) -> Any:
    """Return a vector of the reduced distances to points, which are features by lanes."""
    distances = broadcast(0.0)
    for feature in range(len(query)):
        distances = _accumulate(distances, load(points[feature]) - broadcast(query[feature]), p)
    return distances


@kernel(inner=True)
def to_boxes(query: Floats, lower: Floats, upper: Floats, p: float) -> Any:
    """Return a vector of the reduced distances to the nearest point of each box."""
    distances = broadcast(0.0)
    for feature in range(len(query)):
        x = broadcast(query[feature])
        outside = max(load(lower[feature]) - x, x - load(upper[feature]))
        distances = _accumulate(distances, max(outside, broadcast(0.0)), p)
    return distances


@kernel(inner=True)
def _accumulate(distances: Any, differences: Any, p: float) -> Any:
    """Add one feature. For p other than 1, 2 and ∞ the result is only a lower bound: that of ∞."""
    if p == 2:
        return distances + differences * differences
    if p == 1:
        return distances + abs(differences)
    return max(distances, abs(differences))


@kernel(inline=True)
def exact_distance(bound: float, points: Floats, lane: int, query: Floats, p: float) -> float:
    """Turn what `to_points` found for points[:, lane] into the reduced distance."""
    if p == 1 or p == 2 or p == np.inf or not 0 < bound < np.inf:
        return bound
    total = 0.0  # in units of the largest difference, no power can overflow
    for feature in range(len(query)):
        total += (abs(points[feature, lane] - query[feature]) / bound) ** p
    distance: float = bound * total ** (1 / p)
    return distance
