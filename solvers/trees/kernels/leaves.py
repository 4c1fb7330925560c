"""Evaluate new leaves: their stats, what they predict, and their impurity."""

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .criteria import TIE_TOLERANCE, class_cost
from .statistics import COUNT, LANES, SUMS, TARGET, WEIGHT, fetch_ahead
from .structs import Indices, Record, SplitParams, Workspace, n_samples_at
from .subtraction import has_lost_digits

MIN_SUBTRACTED_ROWS = 1000


@kernel(inline=True)
def evaluate_leaves(work: Workspace, params: SplitParams, class_order: Ints, new: range) -> None:
    """Evaluate the root, or the children of one node."""
    # Of two children, the smaller goes first, so that the larger can be the parent minus that one.
    is_pair = len(new) == 2
    is_reversed = is_pair and n_samples_at(work.growth, new.start) > n_samples_at(
        work.growth, new.start + 1
    )
    for i in range(len(new)):
        leaf = new.stop - 1 - i if is_reversed else new.start + i
        node, growing, total = work.nodes[leaf], work.growth[leaf], work.node_stats[leaf]
        rows, stats = work.order[0][growing["start"] : growing["stop"]], work.sample_stats
        if params.n_classes:
            _add_up_classes(total, rows, stats, params.n_classes)
            classes = work.classes[
                : list_classes(total, params.n_classes, class_order, work.classes)
            ]
            growing["is_pure"] = _evaluate_classes(node, work.node_stats, leaf, classes, params)
            continue
        if is_pair and i == 1 and len(rows) >= MIN_SUBTRACTED_ROWS:
            _subtract_sibling(work, leaf, leaf + 1 if is_reversed else leaf - 1)
            if not has_lost_digits(work, params, leaf):
                growing["is_pure"] = False
                continue
        # Squares about the parent's mean lose no digits, however far from zero the target lies.
        centre = work.nodes[growing["parent"]]["value"] if leaf else stats[rows[0], TARGET]
        growing["is_pure"] = _evaluate_numbers(node, total, rows, stats, centre)


@kernel(inner=True)
def _subtract_sibling(work: Workspace, leaf: int, sibling: int) -> None:
    """A parent's squared error is that within its children plus that between their means."""
    parent, nodes, stats = work.growth[leaf]["parent"], work.nodes, work.node_stats
    for k in range(LANES):
        stats[leaf, k] = stats[parent, k] - stats[sibling, k]
    within = stats[parent, WEIGHT] * (nodes[parent]["impurity"] - nodes[parent]["gain"])
    cost = within - stats[sibling, WEIGHT] * nodes[sibling]["impurity"]
    nodes[leaf]["value"] = stats[leaf, SUMS] / stats[leaf, WEIGHT]
    nodes[leaf]["impurity"] = cost / stats[leaf, WEIGHT]


@kernel(inner=True)
def _add_up_classes(total: Floats, rows: Indices, stats: Floats, n_classes: int) -> None:
    for k in range(len(total)):
        total[k] = 0
    count = weight = first = second = 0.0
    for i in range(len(rows)):
        fetch_ahead(stats, rows, i)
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
def _evaluate_classes(
    node: Record, node_stats: Floats, index: int, classes: Indices, params: SplitParams
) -> bool:
    """Set a leaf's class and impurity from its stats, and return whether it is pure."""
    total = node_stats[index]
    majority, to_beat = 0, -1.0
    for place in range(params.n_classes if params.first_class_wins else len(classes)):
        k = place if params.first_class_wins else classes[place]
        if total[SUMS + k] > to_beat:
            majority, to_beat = k, total[SUMS + k] + TIE_TOLERANCE * total[WEIGHT]
    cost = class_cost(node_stats, index, params.criterion, classes)
    node["value"], node["impurity"] = majority, cost / total[WEIGHT]
    return not cost > 0


@kernel(inner=True)
def _evaluate_numbers(
    node: Record, total: Floats, rows: Indices, stats: Floats, centre: float
) -> bool:
    """Set a leaf's stats, mean and impurity, and return whether its rows all have one target."""
    first = stats[rows[0], TARGET]
    count = weight = target_sum = squares = 0.0
    varies = False
    for i in range(len(rows)):
        fetch_ahead(stats, rows, i)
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
