"""The exact k nearest rows by measuring the distance to every row, a leaf at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from ..runtime.pausing import slice_length
from .heap import Heaps
from .leaves import LEAF_SIZE, Leaves, search_leaf
from .training_rows import TrainingRows


@dataclass(frozen=True, eq=False)
class DirectScan:
    leaves: Leaves
    p: float

    @classmethod
    def build(cls, training: TrainingRows, p: float) -> Self:
        return cls(Leaves.gather(training, training.shuffled()), p)

    def search(self, queries: Floats, heaps: Heaps) -> float:
        """Fill each query's heap, and return the operations that it took."""
        _scan_leaves(self.leaves, queries, self.p, np.empty(LEAF_SIZE), heaps)
        return len(queries) * self.exhaustive_operations()

    def exhaustive_operations(self) -> float:
        n_leaves, n_features, _ = self.leaves.points.shape
        return float(n_leaves * (14 + 6 * n_features))

    def block_length(self, query_operations: float) -> int:
        """Choose how many queries to answer between two pauses."""
        return slice_length(self.exhaustive_operations())


@kernel(allocates=False)
def _scan_leaves(leaves: Leaves, queries: Floats, p: float, scratch: Floats, heaps: Heaps) -> None:
    for leaf in range(len(leaves.rows)):  # outermost, so that it stays in the cache
        for q in range(len(queries)):
            search_leaf(leaves, leaf, queries[q], p, scratch, heaps, q)
