"""The training rows, arranged in a k-d tree so that the nearest are found quickly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from .search import MAX_DEPTH, NO_ROW, find_nearest


@dataclass(frozen=True, eq=False)
class Index:
    unit: float
    """A power of two near the largest value. Dividing by it is exact, and keeps squares finite."""
    lows: Floats
    highs: Floats
    """The corners of each node's box: nodes by terms."""
    leaves: Floats
    """Leaves by terms by places: a leaf's distances are computed side by side."""
    leaf_rows: Ints

    @classmethod
    def of(cls, points: Floats) -> Self:
        """Halve the rows along their widest term, again and again."""
        unit = float(np.ldexp(0.5, np.frexp(max(points.max(), -points.min()))[1]))
        terms = points.shape[1]
        columns = kernel_ready(points.T / unit)
        leaf_size = 32 if terms <= 6 else 256  # among many terms a box is seldom far enough
        parts, lows, highs = [np.arange(len(points))], [], []
        count = 2 ** ((len(points) - 1) // leaf_size).bit_length()
        for node in range(2 * count - 1):
            rows = parts[node]
            cells = columns.take(rows, axis=1)
            lows.append(cells.min(axis=1))
            highs.append(cells.max(axis=1))
            if node < count - 1:
                half = len(rows) // 2
                order = cells[(highs[-1] - lows[-1]).argmax()].argpartition(half)
                parts += [rows[order[:half]], rows[order[half:]]]

        places = -(-len(points) // count // 8) * 8  # whole vectors
        leaves, leaf_rows = np.zeros((count, terms, places)), np.full((count, places), NO_ROW)
        for leaf, rows in enumerate(parts[count - 1 :]):
            leaves[leaf, :, : len(rows)], leaf_rows[leaf, : len(rows)] = columns[:, rows], rows
        return cls(unit, np.array(lows), np.array(highs), leaves, leaf_rows)

    def nearest(self, queries: Floats, k: int, p: float) -> tuple[Floats, Ints]:
        """The distances, in `unit`s, and the row numbers: queries by k, unsorted."""
        with np.errstate(over="ignore"):
            queries = kernel_ready(np.nan_to_num(queries / self.unit, copy=False))
        gaps, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
        tree = self.lows, self.highs, self.leaves, self.leaf_rows
        room = np.empty(self.leaves.shape[2]), np.empty(MAX_DEPTH, np.int64), np.empty(MAX_DEPTH)
        find_nearest(queries, p, *tree, gaps, rows, *room)
        return np.sqrt(gaps) if p == 2 else gaps, rows
