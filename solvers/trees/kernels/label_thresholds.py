"""The best cut of sorted rows among any number of classes, as `thresholds.py` defines it."""

import math

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .statistics import COUNT, TARGET, WEIGHT, fetch_ahead
from .structs import GINI, Indices, SplitParams
from .thresholds import Target, is_allowed

CLASS_WEIGHTS, TERMS = 0, 1


@kernel(inner=True)
def best_cut_of_labels(
    stats: Floats,
    rows: Indices,
    values: Floats,
    target: Target,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
    right_costs: Floats,
) -> tuple[float, int]:
    """A row changes the weight of its own class only, so its time does not grow with the classes.

    The right side is added up first, from the end: taking rows away from it would lose digits.
    """
    total_count, total_weight = target.total[COUNT], target.total[WEIGHT]
    _clear_side(sides, target.classes)
    weight = running = 0.0
    for i in range(len(rows) - 1, 0, -1):
        weight, running, cost = _add_label(stats, rows[i], sides, weight, running, params.criterion)
        right_costs[i] = cost

    _clear_side(sides, target.classes)
    best_gain, best_position = 0.0, -1
    count = weight = running = 0.0
    for i in range(len(rows) - 1):
        fetch_ahead(stats, rows, i)
        weight, running, cost = _add_label(stats, rows[i], sides, weight, running, params.criterion)
        count += stats[rows[i], COUNT]
        gain = target.cost - cost - right_costs[i + 1]
        if (
            gain > gain_to_beat
            and is_allowed(count, weight, total_count, total_weight, params)
            and values[rows[i]] != values[rows[i + 1]]
        ):
            best_gain, best_position, gain_to_beat = gain, i, gain + target.margin
    return best_gain, best_position


@kernel(inner=True)
def _clear_side(side: Floats, classes: Indices) -> None:
    for k in range(len(classes)):
        side[CLASS_WEIGHTS, classes[k]] = side[TERMS, classes[k]] = 0


@kernel(inner=True)
def _add_label(
    stats: Floats, row: int, side: Floats, weight: float, running: float, criterion: int
) -> tuple[float, float, float]:
    """Add a row to one side, and return that side's weight, running sum and cost.

    With the class weights wₖ, the cost is Σ wₖ(W − wₖ) / W for Gini, and W log₂ W − Σ wₖ log₂ wₖ
    for entropy. The Σ is the running sum.
    """
    label, added = np.uint32(stats[row, TARGET]), stats[row, WEIGHT]
    before, new_weight = side[CLASS_WEIGHTS, label], weight + added
    side[CLASS_WEIGHTS, label] = after = before + added
    if criterion == GINI:
        running += 2 * added * (weight - before)
        return new_weight, running, running / new_weight
    term = after * math.log2(after)
    running += term - side[TERMS, label]
    side[TERMS, label] = term
    return new_weight, running, new_weight * math.log2(new_weight) - running
