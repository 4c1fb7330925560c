"""Give a leaf its children, and divide its rows among them.

A node's rows are one range of each list in `Workspace.order`. Partitions are stable, so each
child's range is still sorted, and no feature is ever sorted again.
"""

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .categories import branch_of_category
from .histograms import pass_histogram_down
from .statistics import COUNT
from .structs import NO_HISTOGRAM, Codes, Indices, PresortedFeatures, Record, SplitParams, Workspace


@kernel(allocates=False)
def select_rows(order: Indices, stats: Floats, is_counted: Codes, selected: Indices) -> int:
    """Copy each list without the rows that are not counted, and return how many rows are left."""
    for row in range(len(stats)):
        is_counted[row] = stats[row, COUNT] > 0
    n_selected = 0
    for position in range(len(order)):
        n_selected = 0
        for i in range(order.shape[1]):
            selected[position, n_selected] = order[position, i]
            n_selected += is_counted[order[position, i]]
    return n_selected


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


@kernel(inner=True)
def partition(
    data: PresortedFeatures, codes: Codes | None, work: Workspace, params: SplitParams, leaf: int
) -> range:
    """Make the split that `find_best_split` recorded, and return the children's numbers."""
    node, growing, progress = work.nodes[leaf], work.growth[leaf], work.progress[0]
    start, stop, n_branches = growing["start"], growing["stop"], growing["n_branches"]
    rows, feature = work.order[0][start:stop], data.features[node["feature"]]
    branch_of_row, ends, depth = (
        work.branch_of_row,
        work.bin_list[:n_branches],
        growing["depth"] + 1,
    )

    if codes is not None and feature["is_categorical"]:
        column = codes[feature["position"]]
        for i in range(len(rows)):
            branch_of_row[rows[i]] = branch_of_category(node, work.routes, float(column[rows[i]]))
    elif codes is not None and feature["n_codes"]:
        column, last_left_bin = codes[feature["position"]], growing["last_left_bin"]
        for i in range(len(rows)):
            branch_of_row[rows[i]] = column[rows[i]] > last_left_bin
    else:
        for i in range(len(rows)):
            branch_of_row[rows[i]] = data.lowest[rows[i], node["feature"]] > node["threshold"]

    # Children that will not be searched need their rows, but not in every feature's order.
    for position in range(len(work.order) if depth < params.max_depth else 1):
        if codes is None or n_branches == 2:
            _partition_in_two(
                work.order[position][start:stop], branch_of_row, work.spare_rows, ends
            )
        else:
            _counting_sort(work.order[position][start:stop], branch_of_row, work.spare_rows, ends)

    node["first_child"], node["n_children"] = progress["n_nodes"], n_branches
    for branch in range(n_branches):
        child, first = node["first_child"] + branch, start + (ends[branch - 1] if branch else 0)
        _reset_leaf(work.nodes[child], work.growth[child], first, start + ends[branch], leaf, depth)
    if codes is not None and feature["is_categorical"]:
        column = codes[feature["position"]]
        ranks = data.category_ranks[feature["histogram_offset"] :]
        node["default_branch"] = _largest_branch(rows, ends, work.multiplicity, column, ranks)
    if codes is not None and growing["histogram"] != NO_HISTOGRAM:
        pass_histogram_down(data.features, codes, work, leaf)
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
def _partition_in_two(rows: Indices, branch_of_row: Codes, spare: Indices, ends: Indices) -> None:
    """Like `_counting_sort`, in one pass. Writing each row to both sides avoids a jump."""
    n_left = n_right = 0
    for i in range(len(rows)):
        row = rows[i]
        goes_right = branch_of_row[row]
        rows[n_left] = spare[n_right] = row
        n_left += 1 - goes_right
        n_right += goes_right
    right = rows[n_left:]
    for i in range(n_right):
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
    rows: Indices, ends: Indices, multiplicity: Floats, categories: Codes, ranks: Ints
) -> int:
    """The branch with the most rows; of equal ones, that with the category of the lowest rank."""
    largest, largest_size, its_rank = 0, 0.0, 0
    for branch in range(len(ends)):
        size, rank = 0.0, len(ranks)
        for i in range(ends[branch - 1] if branch else 0, ends[branch]):
            size += multiplicity[rows[i]]
            rank = min(rank, ranks[categories[rows[i]]])
        if size > largest_size or (size == largest_size and rank < its_rank):
            largest, largest_size, its_rank = branch, size, rank
    return largest
