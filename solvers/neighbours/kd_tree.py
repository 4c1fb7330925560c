"""The training rows, arranged in a k-d tree so that the nearest are found quickly."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..runtime.pausing import checkpoint, slice_length
from ..runtime.threads import over_rows
from .distance import operations_per_feature
from .heap import NO_ROW
from .search import MAX_DEPTH, Nodes, Workspace, find_nearest

FEW_FEATURES = 6
SMALL_LEAF, LARGE_LEAF = 32, 256  # among many features a box is seldom far enough to be skipped
VECTOR_LENGTH = 8
BLOCK_CELLS = 2**16  # queries × neighbours in one block


class Neighbours(NamedTuple):
    """Both are queries by neighbours."""

    distances: Floats  # in the tree's `unit`
    rows: Ints

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.distances[:, :k], self.rows[:, :k])

    def in_order(self, order: Ints) -> "Neighbours":
        by_query = np.arange(len(order))[:, None], order
        return Neighbours(self.distances[by_query], self.rows[by_query])


@dataclass(frozen=True, eq=False)
class KDTree:
    nodes: Nodes
    unit: float
    """A power of two near the largest value. Dividing by it is exact, and keeps squares finite."""

    @classmethod
    def build(cls, points: Floats) -> Self:
        """Split the rows at the median of their widest feature, until a leaf can hold them."""
        n_samples, n_features = points.shape
        unit = float(np.ldexp(0.5, np.frexp(max(points.max(), -points.min()))[1]))
        columns = kernel_ready(points.T / unit)
        leaf_size = SMALL_LEAF if n_features <= FEW_FEATURES else LARGE_LEAF
        n_leaves = 2 ** ((n_samples - 1) // leaf_size).bit_length()
        n_slots = -(-n_samples // n_leaves // VECTOR_LENGTH) * VECTOR_LENGTH
        nodes = Nodes(
            lower=np.empty((2 * n_leaves - 1, n_features)),
            upper=np.empty((2 * n_leaves - 1, n_features)),
            leaf_points=np.zeros((n_leaves, n_features, n_slots)),
            leaf_rows=np.full((n_leaves, n_slots), NO_ROW),
        )

        def split(node: int, rows: Ints) -> None:
            checkpoint()
            cells = columns.take(rows, axis=1)
            lower = cells.min(axis=1, out=nodes.lower[node])
            upper = cells.max(axis=1, out=nodes.upper[node])
            if (leaf := node - (n_leaves - 1)) >= 0:
                nodes.leaf_points[leaf, :, : len(rows)] = cells
                nodes.leaf_rows[leaf, : len(rows)] = rows
                return
            half = len(rows) // 2
            rows = rows[cells[(upper - lower).argmax()].argpartition(half)]
            del cells  # or every level would hold its copy
            split(2 * node + 1, rows[:half])
            split(2 * node + 2, rows[half:])

        split(0, np.arange(n_samples))
        return cls(nodes, unit)

    def query(self, queries: Floats, k: int, p: float, *, sort: bool) -> Neighbours:
        """Find the k nearest rows, nearest first if `sort`. Give it at most `block_length` rows."""
        with np.errstate(over="ignore"):
            queries = kernel_ready(np.nan_to_num(queries / self.unit, copy=False))
        distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
        n_slots = self.nodes.leaf_rows.shape[1]
        work = Workspace(np.empty(MAX_DEPTH, np.int64), np.empty(MAX_DEPTH), np.empty(n_slots))
        find_nearest(self.nodes, queries, p, work, distances, rows)
        found = Neighbours(distances, rows)
        if sort:
            found = found.in_order(np.lexsort((rows, distances)))
        return Neighbours(np.sqrt(found.distances), found.rows) if p == 2 else found

    def query_all(self, queries: Floats, k: int, p: float) -> Neighbours:
        """Find the k nearest rows of any number of queries, nearest first."""
        blocks = over_rows(
            lambda start, stop: self.query(queries[start:stop], k, p, sort=True),
            len(queries),
            self.block_length(k, p),
        )
        return Neighbours._make(map(np.concatenate, zip(*blocks, strict=True)))

    def query_operations(self, p: float) -> float:
        """Estimate the work of one query at worst, when it looks at every row."""
        cells, is_wide = self.nodes.leaf_points.size, self.nodes.lower.shape[1] > FEW_FEATURES
        return cells * (operations_per_feature(p) if is_wide else 1) / 5

    def block_length(self, k: int, p: float) -> int:
        """Choose how many queries to answer in one call, so that Ctrl-C never waits long."""
        return max(1, min(BLOCK_CELLS // max(k, 16), slice_length(self.query_operations(p))))
