"""The impurity criteria: Gini, entropy and squared error."""

import math

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .statistics import COUNT, SUMS, TARGET, WEIGHT
from .structs import ENTROPY, Indices, Record, SplitParams

TIE_TOLERANCE = 1e-11
"""Gains tie within this fraction of a node's cost, and classes within this one of its weight."""
SUM_ROUNDING = 1e-15  # the relative error of a node's sums


@kernel(inner=True)
def tie_margin(cost: float, total: Floats, params: SplitParams) -> float:
    """How much a gain must exceed an earlier one by, so that rounding does not choose between them.

    A nearly pure node's cost is a small difference of weights. An error δ in the mean target moves
    a gain by about δ·√(cost·weight).
    """
    if params.n_classes:
        return float(TIE_TOLERANCE * cost + SUM_ROUNDING * total[WEIGHT])
    mean_error = SUM_ROUNDING * abs(total[SUMS]) / total[WEIGHT]
    return float(TIE_TOLERANCE * cost + mean_error * math.sqrt(cost * total[WEIGHT]))


@kernel(inner=True)
def class_cost(stats: Floats, i: int, criterion: int, classes: Indices) -> float:
    """The weight times the impurity of `stats[i]`: Gini Σ p(1 − p), or entropy −Σ p log₂ p."""
    weight, cost = stats[i, WEIGHT], 0.0
    for k in range(len(classes)):
        class_weight = stats[i, SUMS + classes[k]]
        if criterion != ENTROPY:
            cost += class_weight * (weight - class_weight)
        elif 0 < class_weight < weight:
            cost += class_weight * math.log2(weight / class_weight)
    return float(cost if criterion == ENTROPY else cost / weight)


@kernel(inner=True)
def has_labels(params: SplitParams) -> bool:
    """Whether the search needs a sum for each class, and not just that of a number.

    With two classes, Gini is twice the squared error of a 0/1 indicator.
    """
    return params.n_classes > 2 or params.criterion == ENTROPY


@kernel(inner=True)
def add_up_classes(total: Floats, rows: Indices, stats: Floats, n_classes: int) -> None:
    for k in range(len(total)):
        total[k] = 0
    count = weight = first = second = 0.0
    for i in range(len(rows)):
        row = rows[i]
        count, weight = count + stats[row, COUNT], weight + stats[row, WEIGHT]
        if n_classes == 2:  # two sums can stay in registers
            first += stats[row, WEIGHT] * (1 - stats[row, TARGET])
            second += stats[row, WEIGHT] * stats[row, TARGET]
        else:
            total[SUMS + np.uint32(stats[row, TARGET])] += stats[row, WEIGHT]
    total[COUNT], total[WEIGHT] = count, weight
    total[SUMS] += first
    total[SUMS + 1] += second


@kernel(inner=True)
def list_classes(total: Floats, n_classes: int, class_order: Ints, classes: Indices) -> int:
    """List the classes that a node holds, in `class_order` if there is one, and count them."""
    n_present = 0
    for place in range(n_classes):
        classes[n_present] = k = class_order[place] if len(class_order) else place
        n_present += total[SUMS + k] > 0
    return n_present


@kernel(inner=True)
def evaluate_classes(
    node: Record, node_stats: Floats, index: int, classes: Indices, params: SplitParams
) -> bool:
    """Set a leaf's class and impurity from its stats, and return whether it is pure."""
    total = node_stats[index]
    majority, to_beat = 0, -1.0
    for place in range(params.n_classes if params.first_class_wins else len(classes)):
        k = place if params.first_class_wins else np.int64(classes[place])
        if total[SUMS + k] > to_beat:
            majority, to_beat = k, total[SUMS + k] + TIE_TOLERANCE * total[WEIGHT]
    cost = class_cost(node_stats, index, params.criterion, classes)
    node["value"], node["impurity"] = majority, cost / total[WEIGHT]
    return not cost > 0


@kernel(inner=True)
def evaluate_numbers(
    node: Record, total: Floats, rows: Indices, stats: Floats, centre: float
) -> bool:
    """Set a leaf's stats, mean and impurity, and return whether its rows all have one target."""
    first = stats[rows[0], TARGET]
    count = weight = target_sum = squares = 0.0
    varies = False
    for i in range(len(rows)):
        row = rows[i]
        deviation = stats[row, TARGET] - centre
        count += stats[row, COUNT]
        weight += stats[row, WEIGHT]
        target_sum += stats[row, SUMS]
        squares += stats[row, WEIGHT] * deviation * deviation
        varies |= stats[row, TARGET] != first
    total[COUNT], total[WEIGHT], total[SUMS], total[TARGET] = count, weight, target_sum, 0.0
    node["value"] = target_sum / weight if varies else first
    offset = node["value"] - centre
    node["impurity"] = max(squares / weight - offset * offset, 0.0) if varies else 0.0
    return not varies
