"""The training rows in tiles, which `product_search.py` multiplies by blocks of queries."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats
from ..runtime.pausing import checkpoint, slice_length
from ..runtime.threads import over_rows
from .heap import Heaps
from .product_search import TILE_SIZE, Candidates, Queries, SparseRows, Tiles, search_tiles
from .simd import aligned_empty
from .terms import Singles, count_words, query_terms, row_terms
from .training_rows import BLOCK_CELLS, TrainingRows

MAX_SPARSE_DENSITY = 0.5
BATCH_QUERIES = 64  # their products with a tile stay in the first-level cache
MIN_BLOCK_OPERATIONS = 1_000_000  # a shorter block spends too much of its time in Python


@dataclass(frozen=True, eq=False)
class ProductScan:
    tiles: Tiles
    centre: Floats
    """The medians. They turn a column that has one usual value into one that is mostly 0."""

    @classmethod
    def build(cls, training: TrainingRows) -> Self:
        sample, order = training.sample(), training.shuffled()
        centre = np.sort(sample, axis=0)[len(sample) // 2].copy()
        n_tiles, n_terms = -(-len(order) // TILE_SIZE), len(centre) + 1
        rows = np.resize(order, n_tiles * TILE_SIZE)
        tiles = Tiles(
            terms=aligned_empty((n_tiles, n_terms, TILE_SIZE), np.float32),
            rows=rows,
            gaps=np.empty(len(rows)),
            off_centre=np.empty((len(rows), count_words(len(centre))), np.int64),
            points=training.points,
            scale=1 / training.unit,
        )

        def fill(start: int, stop: int) -> None:
            slots = slice(start * TILE_SIZE, stop * TILE_SIZE)
            terms = row_terms(tiles.points, rows[slots], tiles.scale, centre)
            tiles.terms[start:stop] = terms.values.reshape(-1, TILE_SIZE, n_terms).swapaxes(1, 2)
            tiles.gaps[slots], tiles.off_centre[slots] = terms.gaps, terms.off_centre

        over_rows(fill, n_tiles, BLOCK_CELLS // (n_terms * TILE_SIZE) + 1)
        tiles.terms[-1, -1, (len(order) - 1) % TILE_SIZE + 1 :] = np.nan  # never a candidate
        return cls(tiles, centre)

    def search(self, points: Floats, heaps: Heaps) -> float:
        """Fill each query's heap, and return the operations that it took."""
        terms, offsets = query_terms(points, self.centre)
        queries = Queries(points, terms, offsets, _sparse_rows(terms.values))
        candidates = _no_candidates(heaps)
        products = aligned_empty((BATCH_QUERIES, TILE_SIZE), np.float32)
        n_tiles, n_exact = len(self.tiles.terms), 0
        step = slice_length(points.size * TILE_SIZE / 2)  # short, in case all rows are candidates
        for start in range(0, n_tiles, step):
            checkpoint()
            stop = min(start + step, n_tiles)
            n_exact += search_tiles(self.tiles, start, stop, queries, candidates, products, heaps)
        n_terms = (len(queries.sparse_terms.values) or terms.values.size) / len(points)
        return len(points) * self._product_operations(n_terms) + n_exact * (40 + 4 * n_terms)

    def exhaustive_operations(self) -> float:
        """Return the work of a query that has no zeros to skip."""
        return self._product_operations(self.tiles.terms.shape[1])

    def block_length(self, query_operations: float) -> int:
        """Choose how many queries to answer in one call, which makes its own pauses."""
        return max(2 * BATCH_QUERIES, int(MIN_BLOCK_OPERATIONS / query_operations))

    def _product_operations(self, n_terms: float) -> float:
        return len(self.tiles.terms) * (14 + 3.5 * n_terms)


def _sparse_rows(matrix: Singles) -> SparseRows:
    """List the cells that are not 0, or none if a dense product would be quicker."""
    is_nonzero, width = matrix != 0, matrix.shape[1]
    if np.count_nonzero(is_nonzero) > MAX_SPARSE_DENSITY * matrix.size:
        return SparseRows(np.zeros(0, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.float32))
    cells = np.flatnonzero(is_nonzero)
    starts = cells.searchsorted(np.arange(0, matrix.size + 1, width))
    return SparseRows(starts, (cells % width).astype(np.uint32), matrix.take(cells))


def _no_candidates(heaps: Heaps) -> Candidates:
    n_queries, k = heaps.rows.shape
    shape = n_queries, 2 * TILE_SIZE + 8 * k  # seldom full, unless many rows tie
    return Candidates(
        upper_bounds=Heaps.empty(n_queries, k, heaps.next_copy),
        limits=np.full(n_queries, np.inf, np.float32),
        counts=np.zeros(n_queries, np.int64),
        slots=np.empty(shape, np.int64),
        products=np.empty(shape, np.float32),
    )
