"""The impurity criteria: Gini, entropy and squared error."""

import math

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .statistics import COUNT, LANES, SUMS, TARGET, WEIGHT
from .structs import ENTROPY, Indices, Record, Records, SplitParams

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
def class_cost(stats: Floats, i: int, criterion: int, n_classes: int) -> float:
    """The weight times the impurity of `stats[i]`: Gini Σ p(1 − p), or entropy −Σ p log₂ p."""
    weight, cost = stats[i, WEIGHT], 0.0
    for k in range(SUMS, SUMS + n_classes):
        class_weight = stats[i, k]
        if criterion != ENTROPY:
            cost += class_weight * (weight - class_weight)
        elif 0 < class_weight < weight:
            cost += class_weight * math.log2(weight / class_weight)
    return float(cost if criterion == ENTROPY else cost / weight)


@kernel(inner=True)
def evaluate_node(
    nodes: Records,
    index: int,
    parent: int,
    rows: Indices,
    stats: Floats,
    node_stats: Floats,
    params: SplitParams,
    class_order: Ints,
) -> bool:
    """Set a leaf's stats, value and impurity, and return whether its rows all have one target."""
    node, total = nodes[index], node_stats[index]
    if not params.n_classes:
        # Squares about the parent's mean lose no digits, however far from zero the target lies.
        centre = nodes[parent]["value"] if index else stats[rows[0], TARGET]
        return _evaluate_numbers(node, total, rows, stats, centre)

    _add_stats(total, rows, stats)
    majority, to_beat = 0, -1.0
    for place in range(params.n_classes):
        k = place if params.first_class_wins else class_order[place]
        if total[SUMS + k] > to_beat:
            majority, to_beat = k, total[SUMS + k] + TIE_TOLERANCE * total[WEIGHT]
    cost = class_cost(node_stats, index, params.criterion, params.n_classes)
    node["value"], node["impurity"] = majority, cost / total[WEIGHT]
    return not cost > 0


@kernel(inner=True)
def _add_stats(total: Floats, rows: Indices, stats: Floats) -> None:
    for k in range(0, len(total), LANES):
        a = b = c = d = 0.0  # four sums stay in registers
        for i in range(len(rows)):
            row = rows[i]
            a, b = a + stats[row, k], b + stats[row, k + 1]
            c, d = c + stats[row, k + 2], d + stats[row, k + 3]
        total[k], total[k + 1], total[k + 2], total[k + 3] = a, b, c, d


@kernel(inner=True)
def _evaluate_numbers(
    node: Record, total: Floats, rows: Indices, stats: Floats, centre: float
) -> bool:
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
