"""Grow two subtrees of one large tree at once.

The subtrees have different rows, so both growers can work in the same arrays of rows and nodes. The
second numbers its nodes from far up, and they are moved down afterwards. The work is divided in the
same way with any number of threads, so the tree is the same too.
"""

import numpy as np

from ..runtime.pausing import checkpoint
from ..runtime.threads import alongside
from .grower import TreeGrower
from .kernels.structs import Records
from .predictor import copy_records
from .workspace import allocate

MIN_CELLS = 200_000
"""A subtree with fewer rows times features than this is not worth a thread."""


def second_grower(main: TreeGrower) -> TreeGrower:
    """A grower with the main one's rows, nodes and histograms, and its own queue and scratch."""
    shared = main.work
    work = allocate(main.setup.data, main.setup.params)._replace(
        sample_stats=shared.sample_stats,
        multiplicity=shared.multiplicity,
        order=shared.order,
        nodes=shared.nodes,
        growth=shared.growth,
        node_stats=shared.node_stats,
        histograms=shared.histograms,
    )
    return TreeGrower(main.setup, work)


def grow_in_parallel(main: TreeGrower, second: TreeGrower) -> None:
    """Split until two leaves are queued. If one is large, finish the tree on two threads."""
    while not main.is_finished and main.progress["n_queued"] < 2:
        checkpoint()
        main.grow_slice(1)
    queue = main.work.queue[: main.progress["n_queued"]]
    sizes = [main.n_samples_at(leaf) for leaf in queue["leaf"]]
    if not sizes or max(sizes) * main.setup.n_features < MIN_CELLS:
        return
    root = _hand_over(main, second, queue, int(np.argsort(sizes, kind="stable")[-2]))
    first_node, first_route = int(second.progress["n_nodes"]), int(second.progress["n_routes"])
    alongside(main.grow_all, second.grow_all)
    _graft(main, second, root, first_node, first_route)


def _hand_over(main: TreeGrower, second: TreeGrower, queue: Records, position: int) -> int:
    """Move a leaf from the main queue to the second grower, and return it."""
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

    # Each takes its new histograms from its own half.
    half = len(main.work.histograms) // 2
    second.work.histogram_in_use[:] = main.work.histogram_in_use
    second.work.histogram_in_use[:half] = main.work.histogram_in_use[half:] = True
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
