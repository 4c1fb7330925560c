"""Kernels that score the cuts along one ordered list of tallies: sorted rows, or bins."""

import math

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from .layout import ENTROPY, GINI, LANES, ROWS, SUMS, WEIGHT, Rows, Rules, add_lanes

TIE = 1e-11
"""Gains closer than this share of a node's impurity are tied, and the earlier split wins."""
NEGLIGIBLE = 1e-14
"""A side with less than this share of the weight is rounding error."""


@kernel(inner=True)
def class_cost(tallies: Floats, i: int, criterion: int, classes: int) -> float:
    """Weight times impurity: Gini is Σ p(1 − p), and entropy is −Σ p log₂ p."""
    weight, cost = tallies[i, WEIGHT], 0.0
    for k in range(SUMS, SUMS + classes):
        part = tallies[i, k]
        if criterion != ENTROPY:
            cost += part * (weight - part)
        elif 0 < part < weight:
            cost += part * math.log2(weight / part)
    return float(cost if criterion == ENTROPY else cost / weight)


@kernel(inner=True)
def best_cut(
    tallies: Floats,
    items: Rows,
    values: Floats,
    total: Floats,
    cost: float,
    rules: Rules,
    bar: float,
    sides: Floats,
) -> tuple[float, int]:
    """The largest fall in cost above `bar`, and the place of the last item on its left, or −1.

    If the items are rows, `values` holds their term, so that no cut parts equal values.
    """
    all_rows, all_weight = total[ROWS], total[WEIGHT]
    lightest = max(rules.min_weight, NEGLIGIBLE * all_weight)
    # With two classes, Gini is twice the squared error of a 0/1 target: one sum decides it.
    by_mean = rules.criterion != ENTROPY and rules.classes <= 2
    mean = total[SUMS] / all_weight
    scale = all_weight * (2 if rules.criterion == GINI else 1)
    for k in range(len(total)):
        sides[0, k] = 0

    best, place = 0.0, -1
    rows = weight = excess = 0.0
    for i in range(len(items) - 1):
        item = items[i]
        rows += tallies[item, ROWS]
        weight += tallies[item, WEIGHT]
        rest = all_weight - weight
        if by_mean:
            excess += tallies[item, SUMS] - mean * tallies[item, WEIGHT]
            if scale * excess * excess <= bar * weight * rest:  # most cuts need no division
                continue
        else:
            for k in range(0, len(total), LANES):
                add_lanes(sides, 0, tallies, item, k)
        if min(rows, all_rows - rows) < rules.min_leaf or min(weight, rest) < lightest:
            continue
        if len(values) and values[item] == values[items[i + 1]]:
            continue
        if by_mean:
            fall = scale * excess * excess / (weight * rest)
        else:
            for k in range(len(total)):
                sides[1, k] = total[k] - sides[0, k]
            fall = cost
            for side in range(2):
                fall -= class_cost(sides, side, rules.criterion, rules.classes)
        if fall > bar:
            best, place, bar = fall, i, fall + TIE * cost
    return best, place


@kernel(inner=True)
def fall_by_value(tallies: Floats, items: Rows, total: Floats, cost: float, rules: Rules) -> float:
    """The fall in cost with a branch for each item; −∞ if one of them would be too small."""
    fall = cost if rules.classes else 0.0
    for i in range(len(items)):
        item = items[i]
        weight = tallies[item, WEIGHT]
        if tallies[item, ROWS] < rules.min_leaf or weight <= rules.min_weight:
            return -np.inf
        if rules.classes:
            fall -= class_cost(tallies, item, rules.criterion, rules.classes)
        else:
            gap = tallies[item, SUMS] / weight - total[SUMS] / total[WEIGHT]
            fall += weight * gap * gap
    return fall


@kernel(inner=True)
def sort_by_mean(tallies: Floats, items: Rows, column: int) -> None:
    """Shell's sort on one sum over the weight. The best two groups are a cut of this order."""
    gap = len(items)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, len(items)):
            item, j = items[i], i
            mean = tallies[item, column] / tallies[item, WEIGHT]
            while j >= gap:
                other = items[j - gap]
                if not tallies[other, column] / tallies[other, WEIGHT] > mean:
                    break
                items[j] = other
                j -= gap
            items[j] = item
