"""The exact k nearest rows in a k-d tree, by branch and bound (Friedman, Bentley and Finkel, 1977).

The search descends to the nearer child first. It skips a node whose bounding box is farther away
than the k-th nearest row so far. Of rows at the same distance, the earlier is nearer.
"""

from typing import NamedTuple

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from . import heap
from .distance import accumulate, box_distance, exact_distance
from .heap import NO_ROW

MAX_DEPTH = 64


class Nodes(NamedTuple):
    """A complete binary tree: node n has the children 2n + 1 and 2n + 2."""

    lower: Floats  # a corner of each node's bounding box: nodes by features
    upper: Floats  # the opposite corner
    leaf_points: Floats  # leaves by features by slots, so that a leaf's distances vectorise
    leaf_rows: Ints  # leaves by slots: the training row, or NO_ROW


class Workspace(NamedTuple):
    stack: Ints  # the nodes that are yet to be visited
    stack_distances: Floats  # the reduced distance to each one's box
    leaf_distances: Floats


@kernel(allocates=False)
def find_nearest(
    nodes: Nodes, queries: Floats, p: float, work: Workspace, distances: Floats, rows: Ints
) -> None:
    """Fill the reduced `distances` and the `rows`, which are queries by k, in no useful order."""
    first_leaf = len(nodes.leaf_rows) - 1
    for q in range(len(queries)):
        query, best_distances, best_rows = queries[q], distances[q], rows[q]
        heap.clear(best_distances, best_rows)
        work.stack[0], work.stack_distances[0], size = 0, 0.0, 1
        while size:
            size -= 1
            node = work.stack[size]
            if work.stack_distances[size] > best_distances[0]:
                continue
            if node >= first_leaf:
                points, own = (
                    nodes.leaf_points[node - first_leaf],
                    nodes.leaf_rows[node - first_leaf],
                )
                _search_leaf(points, own, query, p, work.leaf_distances, best_distances, best_rows)
                continue
            near, far = 2 * node + 1, 2 * node + 2
            to_near = box_distance(query, nodes.lower[near], nodes.upper[near], p)
            to_far = box_distance(query, nodes.lower[far], nodes.upper[far], p)
            if to_far < to_near:
                near, far, to_near, to_far = far, near, to_far, to_near
            work.stack[size], work.stack_distances[size] = far, to_far
            work.stack[size + 1], work.stack_distances[size + 1] = near, to_near
            size += 2


@kernel(inner=True)
def _search_leaf(
    points: Floats,
    rows: Ints,
    query: Floats,
    p: float,
    distances: Floats,
    best_distances: Floats,
    best_rows: Ints,
) -> None:
    for slot in range(len(distances)):
        distances[slot] = 0.0
    for feature in range(len(query)):
        x = query[feature]
        for slot in range(len(distances)):
            distances[slot] = accumulate(distances[slot], points[feature, slot] - x, p)
    for slot in range(len(distances)):
        if distances[slot] > best_distances[0] or rows[slot] == NO_ROW:
            continue
        distance = exact_distance(distances[slot], points, slot, query, p)
        if heap.is_farther(best_distances[0], best_rows[0], distance, rows[slot]):
            heap.replace_farthest(best_distances, best_rows, distance, rows[slot])
