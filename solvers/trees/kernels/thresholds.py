"""The best place to cut an ordered list in two. The items are sorted rows, bins or categories."""

from ...common.data import Floats
from ...runtime.compiled import kernel
from .criteria import class_cost, tie_margin
from .statistics import COUNT, LANES, SUMS, WEIGHT, add_lanes
from .structs import ENTROPY, GINI, Indices, SplitParams

NEGLIGIBLE_WEIGHT = 1e-14
"""A side with less than this fraction of the node's weight is rounding error."""
LEFT, RIGHT = 0, 1


@kernel(inner=True)
def best_cut(
    stats: Floats,
    items: Indices,
    values: Floats,
    total: Floats,
    cost: float,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
) -> tuple[float, int]:
    """Return the best gain and the position of the last item on the left, or −1 if none is better.

    A cost is weight times impurity, and a gain is a decrease in cost. `total` and `cost` are the
    node's. If the items are rows, `values` holds their feature, so that equal values stay together.
    Of tied cuts, the earlier wins.
    """
    total_count, total_weight = total[COUNT], total[WEIGHT]
    min_weight = max(params.min_weight, NEGLIGIBLE_WEIGHT * total_weight)
    # The gain in squared error is W·(Σ w(y − ȳ) on the left)² / (W_left·W_right). With two
    # classes, Gini is twice the squared error of a 0/1 target, so the same one sum decides it.
    by_squared_error = params.criterion != ENTROPY and params.n_classes <= 2
    mean = total[SUMS] / total_weight
    scale = total_weight * (2 if params.criterion == GINI else 1)
    for k in range(len(total)):
        sides[LEFT, k] = 0

    best_gain, best_position, margin = 0.0, -1, tie_margin(cost, total, params)
    left_count = left_weight = left_residual = 0.0
    for i in range(len(items) - 1):
        item = items[i]
        left_count += stats[item, COUNT]
        left_weight += stats[item, WEIGHT]
        right_weight = total_weight - left_weight
        if by_squared_error:
            left_residual += stats[item, SUMS] - mean * stats[item, WEIGHT]
            if scale * left_residual * left_residual <= gain_to_beat * left_weight * right_weight:
                continue  # most cuts need no division
        else:
            for k in range(0, len(total), LANES):
                add_lanes(sides, LEFT, stats, item, k)

        if min(left_count, total_count - left_count) < params.min_leaf:
            continue
        if min(left_weight, right_weight) < min_weight:
            continue
        if len(values) and values[item] == values[items[i + 1]]:
            continue

        if by_squared_error:
            gain = scale * left_residual * left_residual / (left_weight * right_weight)
        else:
            for k in range(len(total)):
                sides[RIGHT, k] = total[k] - sides[LEFT, k]
            gain = cost
            for side in range(len(sides)):
                gain -= class_cost(sides, side, params.criterion, params.n_classes)
        if gain > gain_to_beat:
            best_gain, best_position, gain_to_beat = gain, i, gain + margin
    return best_gain, best_position


@kernel(inner=True)
def midpoint(low: float, high: float) -> float:
    """A threshold t with low ≤ t < high."""
    middle = low / 2 + high / 2  # cannot overflow, but may round up to `high`
    return middle if low <= middle < high else low
