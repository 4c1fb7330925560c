"""Splits of a categorical feature: a branch for each category, or two groups of categories."""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .criteria import class_cost
from .statistics import COUNT, SUMS, WEIGHT
from .structs import Indices, Record, Records, SplitParams
from .thresholds import TIE_TOLERANCE, best_cut


@kernel(inner=True)
def best_category_split(
    stats: Floats,
    categories: Indices,
    no_values: Floats,
    total: Floats,
    cost: float,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
    max_branches: int,
    routes: Records,
) -> tuple[float, int]:
    """Return the best gain and its number of branches, or 0 branches if none is better.

    Each category has its own branch if the limits allow that. Otherwise the categories are sorted
    by their mean target and cut in two, which finds the best two groups for numbers and for two
    classes (Breiman et al., 1984). With more classes, the order by each class is tried.
    """
    if 2 <= len(categories) <= max_branches:
        gain = _multiway_gain(stats, categories, total, cost, params)
        if gain > gain_to_beat:
            for i in range(len(categories)):
                routes[i]["category"], routes[i]["branch"] = categories[i], i
            return gain, len(categories)
        if gain > -np.inf:
            return 0.0, 0
    best_gain, n_branches = 0.0, 0
    for column in range(SUMS, SUMS + (params.n_classes if params.n_classes > 2 else 1)):
        _sort_by_mean(stats, categories, column)
        gain, cut = best_cut(stats, categories, no_values, total, cost, params, gain_to_beat, sides)
        if cut >= 0:
            best_gain, n_branches, gain_to_beat = gain, 2, gain + TIE_TOLERANCE * cost
            _route_two_groups(stats, categories, cut, routes)
    return best_gain, n_branches


@kernel(inner=True)
def branch_of_category(node: Record, routes: Records, category: float) -> int:
    """The branch that a category takes at a node, by binary search."""
    low, high = node["first_route"] + 0, node["first_route"] + node["n_routes"]
    while low < high:
        middle = (low + high) // 2
        if routes[middle]["category"] == category:
            return int(routes[middle]["branch"])
        if routes[middle]["category"] < category:
            low = middle + 1
        else:
            high = middle
    return int(node["default_branch"])


@kernel(inner=True)
def _multiway_gain(
    stats: Floats, categories: Indices, total: Floats, cost: float, params: SplitParams
) -> float:
    """The gain with a branch for each category, or −∞ if a branch would be too small."""
    gain = cost if params.n_classes else 0.0
    for i in range(len(categories)):
        category = categories[i]
        weight = stats[category, WEIGHT]
        if stats[category, COUNT] < params.min_leaf or weight <= params.min_weight:
            return -np.inf
        if params.n_classes:
            gain -= class_cost(stats, category, params.criterion, params.n_classes)
        else:
            deviation = stats[category, SUMS] / weight - total[SUMS] / total[WEIGHT]
            gain += weight * deviation * deviation
    return gain


@kernel(inner=True)
def _sort_by_mean(stats: Floats, categories: Indices, column: int) -> None:
    """Shell sort by one sum over the weight. Numba's own sorts allocate, and compile slowly."""
    gap = len(categories)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, len(categories)):
            category, j = categories[i], i
            mean = stats[category, column] / stats[category, WEIGHT]
            while j >= gap:
                other = categories[j - gap]
                if not stats[other, column] / stats[other, WEIGHT] > mean:
                    break
                categories[j] = other
                j -= gap
            categories[j] = category


@kernel(inner=True)
def _route_two_groups(stats: Floats, categories: Indices, cut: int, routes: Records) -> None:
    """Write the routes of the groups up to and after `cut`. The lowest category takes branch 0.

    The counts of the left group are negated meanwhile, which marks it without any scratch array.
    """
    highest = 0
    for i in range(len(categories)):
        highest = max(highest, categories[i])
        if i <= cut:
            stats[categories[i], COUNT] *= -1
    n_routes, lowest_is_left = 0, False
    for category in range(highest + 1):
        if stats[category, COUNT] != 0:
            is_left = stats[category, COUNT] < 0
            lowest_is_left = is_left if n_routes == 0 else lowest_is_left
            stats[category, COUNT] = abs(stats[category, COUNT])
            routes[n_routes]["category"] = category
            routes[n_routes]["branch"] = is_left != lowest_is_left
            n_routes += 1
