"""Grow two subtrees of one large tree at once.

The subtrees have different rows, so both growers can work in the same arrays of rows and nodes. The
second numbers its nodes from far up, and they are moved down afterwards. The work is divided in the
same way with any number of threads, so the tree is the same too.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..runtime.pausing import checkpoint
from ..runtime.threads import alongside
from .grower import TreeGrower
from .kernels.structs import NO_HISTOGRAM
from .predictor import copy_records

MIN_CELLS = 200_000
"""A subtree with fewer cells than this is not worth a thread."""
MAX_IMBALANCE = 2


def second_grower(main: TreeGrower) -> TreeGrower:
    """A grower with the main one's rows, nodes and histograms, and its own queue and scratch."""
    return main.sharing("nodes", "growth", "node_stats", "exhausted", "histograms")


def grow_in_parallel(main: TreeGrower, second: TreeGrower) -> None:
    """Give the second grower the second largest queued leaf, for as long as one is large."""
    main.grow_slice(1)
    while n_queued := int(main.progress["n_queued"]):
        checkpoint()
        sizes = [main.n_samples_at(leaf) for leaf in main.work.queue["leaf"][:n_queued]]
        if max(sizes) * main.setup.cells_per_sample < MIN_CELLS:
            return
        if n_queued == 1:
            main.grow_slice(1)
            continue
        position = sorted(range(n_queued), key=sizes.__getitem__)[-2]
        # A much larger leaf would keep the second waiting, so it is split once and divided again.
        is_uneven = n_queued == 2 and max(sizes) > MAX_IMBALANCE * sizes[position]
        main_job = partial(main.grow_slice, 1) if is_uneven else main.grow_all
        _grow_beside(main, second, _hand_over(main, second, position), main_job)


def _grow_beside(
    main: TreeGrower, second: TreeGrower, root: int, main_job: Callable[[], object]
) -> None:
    """Do the main grower's job while the second grows a subtree, in half of the histograms."""
    in_use, inherited = main.work.histogram_in_use, int(main.work.growth[root]["histogram"])
    lent = ~in_use
    lent[: len(lent) // 2] = False
    second.work.histogram_in_use[:], in_use[lent] = ~lent, True

    first_node, first_route = int(second.progress["n_nodes"]), int(second.progress["n_routes"])
    alongside(main_job, second.grow_all)
    _graft(main, second, root, first_node, first_route)

    in_use[lent] = False
    if inherited != NO_HISTOGRAM:
        in_use[inherited] = False


def _hand_over(main: TreeGrower, second: TreeGrower, position: int) -> int:
    """Move a leaf from the main queue to the second grower, and return it."""
    queue = main.work.queue[: main.progress["n_queued"]]
    root, n_routes = int(queue[position]["leaf"]), main.progress["n_routes"]
    second.work.queue[0] = queue[position]
    others = [other for other in np.argsort(-queue["priority"]) if other != position]
    queue[:-1] = queue[others]  # sorted, and so still a heap
    main.progress["n_queued"] -= 1

    second.progress["n_nodes"] = len(main.work.nodes) - 2 * (main.n_samples_at(root) - 1)
    second.progress["n_leaves"] = second.progress["n_queued"] = 1
    second.progress["n_routes"] = n_routes
    if n_routes:
        second.work = second.work._replace(routes=copy_records(main.work.routes))
    return root


def _graft(
    main: TreeGrower, second: TreeGrower, root: int, first_node: int, first_route: int
) -> None:
    """Move the second grower's nodes and routes to just after the main one's."""
    work, progress = main.work, main.progress
    n_nodes, n_routes = int(progress["n_nodes"]), int(progress["n_routes"])
    source = slice(first_node, second.progress["n_nodes"])
    target = slice(n_nodes, n_nodes + source.stop - source.start)
    for array in (work.nodes, work.growth, work.node_stats):
        array[target] = array[source]
    moved = work.nodes[target]
    moved["first_child"][moved["n_children"] > 0] -= first_node - n_nodes
    moved["first_route"][moved["n_routes"] > 0] += n_routes - first_route
    moved["first_route"][moved["n_routes"] == 0] = 0
    work.nodes["first_child"][root] = n_nodes
    progress["n_nodes"] = target.stop
    progress["n_leaves"] += second.progress["n_leaves"] - 1

    added = second.work.routes[first_route : second.progress["n_routes"]]
    if len(added):
        parts = work.routes[:n_routes], added, work.routes[n_routes + len(added) :]
        main.work = work._replace(routes=np.concatenate(parts))
        progress["n_routes"] += len(added)
