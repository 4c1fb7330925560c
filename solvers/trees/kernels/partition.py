"""Give a leaf its children, and divide its rows among them.

A node's rows are one range of each list in `Workspace.order`. Partitions are stable, so each
child's range is still sorted, and no feature is ever sorted again.
"""

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .statistics import COUNT
from .structs import (
    NO_HISTOGRAM,
    NO_LEAF,
    Codes,
    Indices,
    PresortedFeatures,
    Record,
    Records,
    SplitParams,
    Workspace,
)
from .subtraction import pass_histogram_down


@kernel(allocates=False)
def select_rows(order: Indices, stats: Floats, leaf_start: Indices, selected: Indices) -> int:
    """Copy each list without the rows that are not counted, and return how many rows are left."""
    n_counted = 0
    for row in range(len(stats)):
        leaf_start[row] = 0 if stats[row, COUNT] > 0 else NO_LEAF
        n_counted += stats[row, COUNT] > 0
    if n_counted == len(stats):
        for i in range(order.size):
            selected.flat[i] = order.flat[i]
        return n_counted
    for position in range(len(order)):
        n_selected = np.uint64(0)
        for i in range(order.shape[1]):
            selected[position, n_selected] = row = order[position, i]
            n_selected += np.uint64(leaf_start[row] == 0)
    return n_counted


@kernel(inner=True)
def add_root(work: Workspace) -> range:
    """Start a tree with one leaf that holds the selected rows, and return its number."""
    progress = work.progress[0]
    root = progress["n_nodes"]
    _reset_leaf(work.nodes[root], work.growth[root], 0, progress["n_samples"], root, 0)
    if len(work.histograms):
        work.growth[root]["histogram"] = 0  # the builder has filled it
    progress["n_nodes"] = progress["n_leaves"] = 1
    progress["n_queued"] = progress["n_routes"] = 0
    return range(root, root + 1)


@kernel(inline=True)
def has_room_to_split(work: Workspace) -> bool:
    """Whether the routes of any split's children will fit. They need at most one for each row."""
    return bool(work.progress[0]["n_routes"] + len(work.sample_stats) <= len(work.routes))


@kernel(inline=True)
def partition(
    data: PresortedFeatures, codes: Codes | None, work: Workspace, params: SplitParams, leaf: int
) -> range:
    """Make the split that `find_best_split` recorded, and return the children's numbers."""
    node, growing, progress = work.nodes[leaf], work.growth[leaf], work.progress[0]
    start, stop, n_branches = growing["start"], growing["stop"], growing["n_branches"]
    f, depth = node["feature"], growing["depth"] + 1
    rows, feature = work.order[0][start:stop], data.features[f]
    routes = work.routes[node["first_route"] :][: node["n_routes"]]

    # Rows are partitioned by their bin, or else by their branch.
    keys, last_left, ends = work.branch_of_row, 0, work.bin_list[:n_branches]
    if codes is not None and feature["is_categorical"]:
        for i in range(len(routes)):
            work.spare_bins[routes[i]["category"]] = routes[i]["branch"]
        for i in range(len(rows)):
            keys[rows[i]] = work.spare_bins[codes[f, rows[i]]]
    elif codes is not None and feature["n_codes"]:
        keys, last_left = codes[f], growing["last_left_bin"]
    else:
        in_order, threshold = work.order[feature["position"]][start:stop], node["threshold"]
        _mark_sorted_rows(in_order, data.design[:, f], threshold, keys)

    # Children that will not be searched need their rows, but not in every feature's order.
    for position in range(len(work.order) if depth < params.max_depth else 1):
        listed = work.order[position][start:stop]
        if codes is None or n_branches == 2:
            _partition_in_two(listed, keys, last_left, work.spare_rows, ends)
        else:
            _counting_sort(listed, keys, work.spare_rows, ends)

    node["first_child"], node["n_children"] = progress["n_nodes"], n_branches
    for branch in range(n_branches):
        child, first = node["first_child"] + branch, start + (ends[branch - 1] if branch else 0)
        _reset_leaf(work.nodes[child], work.growth[child], first, start + ends[branch], leaf, depth)
        if codes is not None and branch and len(data.off_mode_rows):
            for row in work.order[0][first : start + ends[branch]]:
                work.leaf_start[row] = first
    if codes is not None and feature["is_categorical"]:
        ranks = data.category_ranks[feature["histogram_offset"] :]
        node["default_branch"] = _largest_branch(rows, ends, work.multiplicity, routes, ranks)
    if codes is not None and growing["histogram"] != NO_HISTOGRAM:
        pass_histogram_down(data, work, params, leaf)
    progress["n_nodes"] += n_branches
    progress["n_leaves"] += n_branches - 1
    progress["last_split"] = leaf
    return range(node["first_child"], progress["n_nodes"])


@kernel(inner=True)
def _reset_leaf(
    node: Record, growing: Record, start: int, stop: int, parent: int, depth: int
) -> None:
    node["gain"] = node["threshold"] = 0.0
    node["feature"] = node["first_child"] = node["n_children"] = 0
    node["first_route"] = node["n_routes"] = node["default_branch"] = 0
    growing["start"], growing["stop"] = start, stop
    growing["parent"], growing["depth"] = parent, depth
    growing["n_branches"], growing["histogram"] = 0, NO_HISTOGRAM


@kernel(inner=True)
def _mark_sorted_rows(rows: Indices, values: Floats, threshold: float, branches: Codes) -> None:
    """A binary search finds the cut, so few of the values are read."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        if values[rows[middle]] > threshold:
            high = middle
        else:
            low = middle + 1
    for i in range(len(rows)):
        branches[rows[i]] = i >= low


@kernel(inner=True)
def _partition_in_two(
    rows: Indices, keys: Codes, last_left: int, spare: Indices, ends: Indices
) -> None:
    """Like `_counting_sort`, in one pass. Writing each row to both sides avoids a jump."""
    n_left = n_right = np.uint64(0)  # unsigned, which spares Numba its test for a negative index
    for i in range(len(rows)):
        rows[n_left] = spare[n_right] = row = rows[i]
        goes_right = np.uint64(keys[row] > last_left)
        n_left, n_right = n_left + np.uint64(1) - goes_right, n_right + goes_right
    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    ends[0], ends[1] = n_left, len(rows)


@kernel(inner=True)
def _counting_sort(rows: Indices, branch_of_row: Codes, spare: Indices, ends: Indices) -> None:
    """Sort the rows stably by branch, and leave in `ends` where each branch stops."""
    for branch in range(len(ends)):
        ends[branch] = 0
    for i in range(len(rows)):
        spare[i] = rows[i]
        ends[branch_of_row[rows[i]]] += 1
    n_before = 0
    for branch in range(len(ends)):
        ends[branch], n_before = n_before, n_before + ends[branch]
    for i in range(len(rows)):
        rows[ends[branch_of_row[spare[i]]]] = spare[i]
        ends[branch_of_row[spare[i]]] += 1


@kernel(inner=True)
def _largest_branch(
    rows: Indices, ends: Indices, multiplicity: Floats, routes: Records, ranks: Ints
) -> int:
    """The branch with the most rows; of equal ones, that with the category of the lowest rank."""
    largest, largest_size, its_rank = 0, 0.0, 0
    for branch in range(len(ends)):
        size, rank = 0.0, len(ranks)
        for row in rows[ends[branch - 1] if branch else 0 : ends[branch]]:
            size += multiplicity[row]
        # With more than two branches, each has the one route of its own number.
        for route in routes if len(ends) == 2 else routes[branch : branch + 1]:
            if route["branch"] == branch:
                rank = min(rank, ranks[route["category"]])
        if size > largest_size or (size == largest_size and rank < its_rank):
            largest, largest_size, its_rank = branch, size, rank
    return largest
