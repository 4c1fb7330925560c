"""Find the nearest training rows, by whichever exact search takes the least work on them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.threads import balanced_block, over_rows, thread_count
from .direct_scan import DirectScan
from .distance import CHEAP_POWERS, from_reduced
from .heap import NO_ROW, Heaps, sort_heaps
from .kd_tree import FEW_FEATURES, KDTree, could_be_quicker
from .product_scan import ProductScan
from .training_rows import TrainingRows

BLOCK_CELLS = 2**16  # queries × neighbours in one block
MIN_BLOCK_OPERATIONS = 1_000_000  # a shorter block spends too much of its time in Python
MIN_ROWS_PER_NEIGHBOUR = 32  # with fewer, a filter leaves too many to pay for itself
MIN_ROWS_TO_PROBE = 2048  # with fewer, a scan takes no longer than the easiest search of a tree
ROWS_PER_PROBE_QUERY, MAX_PROBE_QUERIES = 256, 16

Method = KDTree | ProductScan | DirectScan


class Neighbours(NamedTuple):
    """Both are queries by neighbours, nearest first."""

    distances: Floats  # in the training rows' `unit`
    rows: Ints

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.distances[:, :k], self.rows[:, :k])

    def in_order(self, order: Ints) -> "Neighbours":
        by_query = np.arange(len(order))[:, None], order
        return Neighbours(self.distances[by_query], self.rows[by_query])


@dataclass(frozen=True, eq=False)
class Index:
    training: TrainingRows
    method: Method
    p: float
    query_operations: float
    """The usual work of one query."""

    @classmethod
    def build(cls, design: Floats, k: int, p: float, *, copy: bool = True) -> Self:
        """Arrange the rows, or a copy of them, for finding about k neighbours."""
        training = TrainingRows.of(design, copy=copy)
        # With another p, the tree saves costly powers by finding near rows first.
        scans = design.shape[1] > FEW_FEATURES and p in CHEAP_POWERS
        method = _build_scan(training, k, p) if scans else KDTree.build(training, p)
        # Products are probed on fewer rows, since they fail within clusters that lie far apart.
        min_rows = ROWS_PER_PROBE_QUERY if isinstance(method, ProductScan) else MIN_ROWS_TO_PROBE
        if len(training.distinct) < min_rows:
            return cls(training, method, p, method.exhaustive_operations())
        operations, radius = _probe(method, training, k, p)
        if scans and could_be_quicker(training, p, operations, radius):
            tree = KDTree.build(training, p)
            if (tree_operations := _probe(tree, training, k, p)[0]) < operations:
                method, operations = tree, tree_operations
        return cls(training, method, p, operations)

    def query(self, queries: Floats, k: int) -> Neighbours:
        """Find the k nearest rows of at most `block_length` queries."""
        heaps = Heaps.empty(len(queries), k, self.training.next_copy)
        self.method.search(self.training.in_unit(queries), heaps)
        sort_heaps(heaps)
        return Neighbours(from_reduced(heaps.distances, self.p), heaps.rows)

    def query_all(self, queries: Floats, k: int) -> Neighbours:
        """Find the k nearest rows of any number of queries."""
        blocks = over_rows(
            lambda start, stop: self.query(queries[start:stop], k),
            len(queries),
            self.block_length(len(queries), k),
        )
        return Neighbours._make(map(np.concatenate, zip(*blocks, strict=True)))

    def block_length(self, n_queries: int, k: int) -> int:
        """Choose how many queries to answer in one call, so that Ctrl-C never waits long."""
        fits_in_memory = max(1, BLOCK_CELLS // max(k, 16))
        for_each_thread = math.ceil(n_queries / thread_count())
        length = min(self.method.block_length(self.query_operations), for_each_thread)
        length = max(length, int(MIN_BLOCK_OPERATIONS / self.query_operations), 1)
        return balanced_block(n_queries, min(length, fits_in_memory))


def _build_scan(training: TrainingRows, k: int, p: float) -> Method:
    if p == 2 and len(training.distinct) >= MIN_ROWS_PER_NEIGHBOUR * k:
        return ProductScan.build(training)
    return DirectScan.build(training, p)


def _probe(method: Method, training: TrainingRows, k: int, p: float) -> tuple[float, float]:
    """Search for a few training rows. Return the mean work, and the median k-th distance.

    A row's own copies would make its search easier than a new row's, so copies are left out.
    """
    queries = training.sample(
        min(MAX_PROBE_QUERIES, len(training.distinct) // ROWS_PER_PROBE_QUERY)
    )
    n_rows, no_copies = min(k + 1, len(training.distinct)), np.full(len(training.points), NO_ROW)

    def search(start: int, stop: int) -> tuple[float, Floats]:
        heaps = Heaps.empty(stop - start, n_rows, no_copies)
        return method.search(queries[start:stop], heaps), from_reduced(heaps.distances[:, 0], p)

    blocks = over_rows(search, len(queries), method.block_length(math.inf))
    operations, radii = zip(*blocks, strict=True)
    return sum(operations) / len(queries), np.sort(np.concatenate(radii))[len(queries) // 2]
