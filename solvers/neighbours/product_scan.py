"""The training rows in tiles, which `product_search.py` multiplies by blocks of queries."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats
from ..runtime.pausing import checkpoint, slice_length
from .heap import Heaps
from .product_search import Workspace, search_tiles
from .terms import MAX_PANEL, MIN_PANEL, TILE_SIZE, Queries, Tiles
from .training_rows import SAMPLE_ROWS, TrainingRows

MIN_PANEL_TERMS = 20  # a query with fewer in each panel spends its time changing panels
BLOCK_QUERIES = 256  # these share the cost of fetching a tile


@dataclass(frozen=True, eq=False)
class ProductScan:
    tiles: Tiles
    centre: Floats
    """The medians. They turn a column that has one usual value into one that is mostly 0."""

    @classmethod
    def build(cls, training: TrainingRows) -> Self:
        sample = training.sample(min(SAMPLE_ROWS, 15 + len(training.distinct) // TILE_SIZE))
        centre = np.sort(sample, axis=0)[len(sample) // 2].copy()
        return cls(Tiles.of(training, centre), centre)

    def search(self, points: Floats, heaps: Heaps) -> float:
        """Fill each query's heap, and return the operations that it took."""
        tiles, queries = self.tiles, Queries.of(points, self.centre)
        n_features, n_terms = len(self.centre), int(queries.starts[-1]) / len(points)
        n_panels = math.ceil(min(n_features / MIN_PANEL, n_terms / MIN_PANEL_TERMS))
        panel = min(math.ceil(n_features / n_panels), MAX_PANEL)
        n_tiles, n_exact, work = len(tiles.terms), 0, Workspace.empty(*heaps.rows.shape)
        step = slice_length(points.size * TILE_SIZE / 2)  # short, in case all rows are candidates
        for start in range(0, n_tiles, step):
            checkpoint()
            stop = min(start + step, n_tiles)
            n_exact += search_tiles(tiles, start, stop, panel, queries, work, heaps)
        return len(points) * self._product_operations(n_terms) + n_exact * (40 + 4 * n_terms)

    def exhaustive_operations(self) -> float:
        """Return the work of a query that has no zeros to skip."""
        return self._product_operations(len(self.centre))

    def block_length(self, query_operations: float) -> int:
        """Choose how many queries to answer in one call, which makes its own pauses."""
        return BLOCK_QUERIES

    def _product_operations(self, n_terms: float) -> float:
        return len(self.tiles.terms) * (14 + 3.5 * n_terms)
