"""The exact k nearest rows in a k-d tree, by branch and bound (Friedman, Bentley and Finkel, 1977).

The search visits a node's children nearest first. It skips those whose bounding box is farther
away than the k-th nearest row so far. Of rows at the same distance, the earlier is nearer.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import lanes_at_most, least, load, store
from .distance import to_boxes
from .heap import Heaps, is_farther
from .leaves import Leaves, search_leaf

MAX_DEPTH = 8


class Nodes(NamedTuple):
    """Five binary splits make one node, so that its 32 children fill the lanes of a vector.

    A leaf has 32 rows. The leaves are numbered first, then the inner nodes, and the root last.
    """

    lower: Floats  # a corner of each child's bounding box: inner nodes by features by lanes
    upper: Floats  # the opposite corner
    first_row: Ints  # the earliest row in each child, or NO_ROW: inner nodes by lanes
    first_child: Ints
    leaves: Leaves


class Workspace(NamedTuple):
    path: Ints  # the inner nodes from the root down
    to_children: Floats  # the reduced distance to each one's children, or NaN once visited
    to_rows: Floats


@kernel(allocates=False)
def find_nearest(nodes: Nodes, queries: Floats, p: float, work: Workspace, heaps: Heaps) -> int:
    """Fill each query's heap with reduced distances, and count the nodes that were visited."""
    n_leaves, root, n_visited = len(nodes.leaves.rows), len(nodes.lower) - 1, 0
    for q in range(len(queries)):
        query, distances, rows = queries[q], heaps.distances[q], heaps.rows[q]
        work.path[0], depth = root, 0
        store(work.to_children[0], to_boxes(query, nodes.lower[root], nodes.upper[root], p))
        while depth >= 0:
            node, to_children = work.path[depth], load(work.to_children[depth])
            nearest = least(to_children)
            if not nearest <= distances[0]:
                depth -= 1
                continue
            lane = trailing_zeros(lanes_at_most(to_children, nearest))
            work.to_children[depth, lane] = np.nan
            if not is_farther(distances[0], rows[0], nearest, nodes.first_row[node, lane]):
                continue
            child, n_visited = nodes.first_child[node] + lane, n_visited + 1
            if child < n_leaves:
                search_leaf(nodes.leaves, child, query, p, work.to_rows, heaps, q)
                continue
            node, depth = child - n_leaves, depth + 1
            work.path[depth] = node
            store(work.to_children[depth], to_boxes(query, nodes.lower[node], nodes.upper[node], p))
    return n_visited
