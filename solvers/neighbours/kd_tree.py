"""The training rows in a k-d tree, whose search skips the boxes that are too far away."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled.simd import aligned_empty
from ..runtime.pausing import slice_length
from ..runtime.threads import over_rows
from .distance import operations_per_feature
from .heap import NO_ROW, Heaps
from .leaves import LEAF_SIZE, Leaves, in_lanes
from .splitting import split_nodes
from .training_rows import TrainingRows
from .tree_search import MAX_DEPTH, Nodes, Workspace, find_nearest

FEW_FEATURES = 6
SPLIT_BLOCK_ROWS = 2**14
HARD_QUERY_FACTOR = 32  # a block allows for queries that take this many times the usual work
MIN_VISITS = 16  # the work of an easy query, with its part of building the tree
MAX_RELATIVE_RADIUS = 0.25  # to the power p


@dataclass(frozen=True, eq=False)
class KDTree:
    nodes: Nodes
    p: float

    @classmethod
    def build(cls, training: TrainingRows, p: float) -> Self:
        leaves = Leaves.gather(training, _leaf_order(training))
        nodes = Nodes(
            lower=_of_inner_nodes(leaves.points, np.minimum, np.inf),
            upper=_of_inner_nodes(leaves.points, np.maximum, -np.inf),
            first_row=_of_inner_nodes(leaves.rows, np.minimum, NO_ROW),
            first_child=_first_children(len(leaves.rows)),
            leaves=leaves,
        )
        return cls(nodes, p)

    def search(self, queries: Floats, heaps: Heaps) -> float:
        """Fill each query's heap, and return the operations that it took."""
        to_children = aligned_empty((MAX_DEPTH, LEAF_SIZE), np.float64)
        work = Workspace(np.empty(MAX_DEPTH, np.int64), to_children, np.empty(LEAF_SIZE))
        n_visited = find_nearest(self.nodes, queries, self.p, work, heaps)
        return n_visited * _visit_operations(queries.shape[1], self.p)

    def exhaustive_operations(self) -> float:
        """Return the work of a query that visits every leaf."""
        n_leaves, n_features, _ = self.nodes.leaves.points.shape
        return float(n_leaves * _visit_operations(n_features, self.p))

    def block_length(self, query_operations: float) -> int:
        """Choose how many queries to answer between two pauses."""
        return slice_length(min(HARD_QUERY_FACTOR * query_operations, self.exhaustive_operations()))


def could_be_quicker(training: TrainingRows, p: float, operations: float, radius: float) -> bool:
    """Tell, without building it, whether a tree might answer a query in fewer operations.

    A leaf's box is narrow in at most one feature for each split above it. So boxes are seldom
    skipped unless the neighbours' radius is small beside the spread of that many features.
    """
    n_leaves = len(training.distinct) // LEAF_SIZE
    n_visits = operations / _visit_operations(training.points.shape[1], p)
    if n_visits <= min(MIN_VISITS, n_leaves):
        return False
    spreads = np.sort(training.sample().std(axis=0))[-n_leaves.bit_length() :]
    with np.errstate(all="ignore"):
        skips_boxes = MAX_RELATIVE_RADIUS * ((spreads / radius) ** p).sum() > 1
    return bool(skips_boxes or n_leaves < n_visits)


def _visit_operations(n_features: int, p: float) -> int:
    return 80 + 8 * n_features * operations_per_feature(p)


def _leaf_order(training: TrainingRows) -> Ints:
    """Split the distinct rows level by level, until each run of 32 is a leaf."""
    rows, row_mask = training.distinct.copy(), 2 ** len(training.points).bit_length() - 1

    def split(half: int, start: int, stop: int) -> None:
        split_nodes(training.points, 1 / training.unit, rows[start:stop], half, row_mask)

    for level in reversed(range(((len(rows) - 1) // LEAF_SIZE).bit_length())):
        half = LEAF_SIZE << level
        over_rows(partial(split, half), len(rows), max(2 * half, SPLIT_BLOCK_ROWS))
    return rows


def _of_inner_nodes(of_leaves: NDArray[Any], combine: np.ufunc, empty: float) -> NDArray[Any]:
    """Combine each node's lanes into one lane of its parent, level by level up to the root."""

    def of_parents(level: NDArray[Any]) -> NDArray[Any]:
        # For so short an axis, reduceat is over twice as quick as reduce.
        combined = combine.reduceat(level.ravel(), np.arange(0, level.size, LEAF_SIZE))
        return in_lanes(combined.reshape(level.shape[:-1]), empty)

    levels = [of_parents(of_leaves)]
    while len(levels[-1]) > 1:
        levels.append(of_parents(levels[-1]))
    shape = sum(map(len, levels)), *of_leaves.shape[1:]
    return np.concatenate(levels, out=aligned_empty(shape, of_leaves.dtype))


def _first_children(n_leaves: int) -> Ints:
    levels, start, stop = list[Ints](), 0, n_leaves
    while not levels or stop - start > 1:
        levels.append(np.arange(start, stop, LEAF_SIZE))
        start, stop = stop, stop + len(levels[-1])
    return np.concatenate(levels)
