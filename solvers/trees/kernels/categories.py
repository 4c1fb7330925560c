"""Splits of a categorical feature: a branch for each category, or two groups of categories."""

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .criteria import class_cost
from .statistics import COUNT, SUMS, WEIGHT
from .structs import GINI, Indices, Record, Records, SplitParams
from .thresholds import Target, best_cut_of_bins


@kernel(inner=True)
def best_category_split(
    stats: Floats,
    categories: Indices,
    target: Target,
    params: SplitParams,
    gain_to_beat: float,
    sides: Floats,
    max_branches: int,
    routes: Records,
    ranks: Ints,
) -> tuple[float, int]:
    """Return the best gain and its number of branches, or 0 branches if none is better.

    Each category has its own branch if the limits allow that. Otherwise the categories are sorted
    by their mean target and cut in two, which finds the best two groups for numbers and for two
    classes (Breiman et al., 1984). With more classes, the order by each class is tried.
    The ranks of the categories settle ties.
    """
    gain, is_allowed = _multiway_gain(stats, categories, target, params)
    if gain <= gain_to_beat:  # no two groups gain more than that
        return 0.0, 0
    if is_allowed and len(categories) <= max_branches:
        # Of two groups, the one with the lowest rank comes first, even if each is one category.
        is_swapped = params.max_branches == 2 and ranks[categories[0]] > ranks[categories[1]]
        for i in range(len(categories)):
            routes[i]["category"] = categories[i]
            routes[i]["branch"] = 1 - i if is_swapped else i
        return gain, len(categories)
    best_gain, n_branches = 0.0, 0
    for place in range(len(target.classes) if len(target.classes) > 2 else 1):
        column = SUMS + (target.classes[place] if len(target.classes) else 0)
        _sort_by_mean(stats, categories, column, ranks)
        gain, cut = best_cut_of_bins(stats, categories, target, params, gain_to_beat, sides)
        if cut >= 0:
            best_gain, n_branches, gain_to_beat = gain, 2, gain + target.margin
            _route_two_groups(stats, categories, cut, routes, ranks)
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
    stats: Floats, categories: Indices, target: Target, params: SplitParams
) -> tuple[float, bool]:
    """The gain with a branch for each category, and whether every branch is large enough."""
    is_allowed = True
    total, gain = target.total, target.cost if len(target.classes) else 0.0
    for i in range(len(categories)):
        category = categories[i]
        weight = stats[category, WEIGHT]
        is_allowed &= stats[category, COUNT] >= params.min_leaf and weight > params.min_weight
        if len(target.classes):
            gain -= class_cost(stats, category, params.criterion, target.classes)
        else:
            deviation = stats[category, SUMS] / weight - total[SUMS] / total[WEIGHT]
            gain += weight * deviation * deviation * (2 if params.criterion == GINI else 1)
    return gain, is_allowed


@kernel(inner=True)
def _sort_by_mean(stats: Floats, categories: Indices, column: int, ranks: Ints) -> None:
    """Shell sort by one sum over the weight. Numba's own sorts allocate, and compile slowly."""
    gap = len(categories)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, len(categories)):
            category, j = categories[i], i
            mean = stats[category, column] / stats[category, WEIGHT]
            while j >= gap:
                other = categories[j - gap]
                other_mean = stats[other, column] / stats[other, WEIGHT]
                if other_mean < mean or (other_mean == mean and ranks[other] < ranks[category]):
                    break
                categories[j] = other
                j -= gap
            categories[j] = category


@kernel(inner=True)
def _route_two_groups(
    stats: Floats, categories: Indices, cut: int, routes: Records, ranks: Ints
) -> None:
    """Write the routes of the groups up to and after `cut`. The lowest rank takes branch 0.

    The counts of the left group are negated meanwhile, which marks it without any scratch array.
    """
    highest = first = 0
    for i in range(len(categories)):
        highest = max(highest, categories[i])
        if ranks[categories[i]] < ranks[categories[first]]:
            first = i
        if i <= cut:
            stats[categories[i], COUNT] *= -1
    n_routes, first_is_left = 0, first <= cut
    for category in range(highest + 1):
        if stats[category, COUNT] != 0:
            is_left = stats[category, COUNT] < 0
            stats[category, COUNT] = abs(stats[category, COUNT])
            routes[n_routes]["category"] = category
            routes[n_routes]["branch"] = is_left != first_is_left
            n_routes += 1
