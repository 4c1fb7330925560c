"""The best place to cut an ordered list in two. The items are sorted rows, bins or categories.

A cost is weight times impurity, and a gain is a decrease in cost. Each search returns the best gain
and the position of the last item on the left, or −1 if no cut beats `gain_to_beat`. Of tied cuts,
the earlier wins. If the items are rows, `values` holds their feature, so that equal values stay
together.
"""

from typing import NamedTuple

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .criteria import class_cost
from .statistics import COUNT, SUMS, WEIGHT, fetch_ahead, lanes_of
from .structs import ENTROPY, GINI, Indices, SplitParams

NEGLIGIBLE_WEIGHT = 1e-14
"""A side with less than this fraction of the node's weight is rounding error."""
LEFT, RIGHT = 0, 1


class Target(NamedTuple):
    """What a node's search predicts: a number, or one of some classes."""

    total: Floats
    """The node's stats."""
    classes: Indices
    """Empty for a number."""
    cost: float
    margin: float
    """How much a gain must exceed an earlier one by."""


@kernel(inline=True)
def best_cut_of_bins(
    stats: Floats,
    bins: Indices,
    target: Target,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
) -> tuple[float, int]:
    if len(target.classes):
        return _best_cut_of_class_bins(stats, bins, target, params, gain_to_beat, sides)
    return best_cut_of_numbers(
        stats, sides[LEFT][:0], bins, stats[:0, 0], target, params, gain_to_beat
    )


@kernel(inner=True)
def best_cut_of_numbers(
    stats: Floats,
    signed_weights: Floats,
    items: Indices,
    values: Floats,
    target: Target,
    params: SplitParams,
    gain_to_beat: float,
) -> tuple[float, int]:
    """The gain in squared error is W·(Σ w(y − ȳ) on the left)² / (W_left·W_right)."""
    total_count, total_weight = target.total[COUNT], target.total[WEIGHT]
    mean = target.total[SUMS] / total_weight
    scale = total_weight * (2 if params.criterion == GINI else 1)
    # Sums near 0 keep their digits. About a whole centre, those of classes are exact too.
    centre = np.rint(mean) if params.n_classes else mean
    best_gain, best_position = 0.0, -1
    left_count = left_weight = left_sum = 0.0
    for i in range(len(items) - 1):
        item = items[i]
        if len(signed_weights):
            count, weight, weighted = 1.0, abs(signed_weights[item]), max(signed_weights[item], 0.0)
        else:
            count, weight, weighted, _ = lanes_of(stats, item)
            if len(values):
                fetch_ahead(stats, items, i)
        left_count, left_weight = left_count + count, left_weight + weight
        left_sum += weighted - centre * weight
        residual, right_weight = (
            left_sum - (mean - centre) * left_weight,
            total_weight - left_weight,
        )
        if scale * residual * residual <= gain_to_beat * left_weight * right_weight:
            continue  # most cuts need no division
        if not is_allowed(left_count, left_weight, total_count, total_weight, params):
            continue
        if len(values) and values[item] == values[items[i + 1]]:
            continue
        gain = scale * residual * residual / (left_weight * right_weight)
        if gain > gain_to_beat:
            best_gain, best_position, gain_to_beat = gain, i, gain + target.margin
    return best_gain, best_position


@kernel(inner=True)
def _best_cut_of_class_bins(
    stats: Floats,
    bins: Indices,
    target: Target,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
) -> tuple[float, int]:
    """Gini is the sum of the squared errors of a 0/1 indicator for each class."""
    total, classes = target.total, target.classes
    total_count, total_weight = total[COUNT], total[WEIGHT]
    for k in range(len(classes)):
        sides[LEFT, SUMS + classes[k]] = 0
    best_gain, best_position = 0.0, -1
    left_count = left_weight = 0.0
    for i in range(len(bins) - 1):
        code = bins[i]
        left_count += stats[code, COUNT]
        left_weight += stats[code, WEIGHT]
        squares, left_fraction = 0.0, left_weight / total_weight
        for k in range(len(classes)):
            column = SUMS + classes[k]
            sides[LEFT, column] = left = sides[LEFT, column] + stats[code, column]
            squares += (left - left_fraction * total[column]) ** 2
        gain = squares / (left_fraction * (total_weight - left_weight))
        if params.criterion == ENTROPY:
            sides[LEFT, WEIGHT] = left_weight
            gain = _information_gain(sides, target)
        if gain > gain_to_beat and is_allowed(
            left_count, left_weight, total_count, total_weight, params
        ):
            best_gain, best_position, gain_to_beat = gain, i, gain + target.margin
    return best_gain, best_position


@kernel(inner=True)
def _information_gain(sides: Floats, target: Target) -> float:
    sides[RIGHT, WEIGHT] = target.total[WEIGHT] - sides[LEFT, WEIGHT]
    for k in range(len(target.classes)):
        column = SUMS + target.classes[k]
        sides[RIGHT, column] = target.total[column] - sides[LEFT, column]
    gain = target.cost
    for side in (LEFT, RIGHT):
        gain -= class_cost(sides, side, ENTROPY, target.classes)
    return gain


@kernel(inner=True)
def is_allowed(
    left_count: float, left_weight: float, count: float, weight: float, params: SplitParams
) -> bool:
    """Whether both sides of a cut are large enough."""
    min_weight = max(params.min_weight, NEGLIGIBLE_WEIGHT * weight)
    return (
        min(left_count, count - left_count) >= params.min_leaf
        and min(left_weight, weight - left_weight) >= min_weight
    )


@kernel(inner=True)
def midpoint(low: float, high: float) -> float:
    """A threshold t with low ≤ t < high."""
    middle = low / 2 + high / 2  # cannot overflow, but may round up to `high`
    return middle if low <= middle < high else low
