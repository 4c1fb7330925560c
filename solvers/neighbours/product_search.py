"""The exact k nearest rows by Euclidean distance, with matrix products as a filter.

|x − z|² = |x|² − 2·x·z + |z|² makes most of the work a matrix product, but loses digits. So the
product only gives each squared distance a lower and an upper bound, which `terms.py` derives. A
row is a candidate if its lower bound is within the k-th least upper bound. The few candidates
then get the very sum that the k-d tree computes, so both find the same rows, even among ties.
"""

from typing import NamedTuple, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import (
    aligned_empty,
    broadcast,
    lanes_at_most,
    load,
    multiply_add,
    store,
)
from .heap import Heaps, offer
from .terms import TILE_SIZE, Queries, Singles, Tiles, next_feature


class Workspace(NamedTuple):
    """Each field has a row for each query."""

    next_cell: Ints  # how far its product with the current tile has got
    products: Singles  # with that tile's rows
    upper_bounds: Floats  # the k least so far without the query's gap, greatest first; then −∞
    limits: Singles  # the greatest product that a candidate may have
    n_candidates: Ints
    candidates: Ints  # 64·tile + lane
    candidate_products: Singles

    @classmethod
    def empty(cls, n_queries: int, k: int) -> Self:
        shape = n_queries, 2 * TILE_SIZE + 8 * k  # seldom full, unless many rows tie
        upper_bounds = np.full((n_queries, k + 1), np.inf)
        upper_bounds[:, k] = -np.inf
        return cls(
            next_cell=np.empty(n_queries, np.int64),
            products=aligned_empty((n_queries, TILE_SIZE), np.float32),
            upper_bounds=upper_bounds,
            limits=np.full(n_queries, np.inf, np.float32),
            n_candidates=np.zeros(n_queries, np.int64),
            candidates=np.empty(shape, np.int64),
            candidate_products=np.empty(shape, np.float32),
        )


@kernel(allocates=False)
def search_tiles(
    tiles: Tiles, start: int, stop: int, panel: int, queries: Queries, work: Workspace, heaps: Heaps
) -> int:
    """Search some tiles, and count the exact distances. The last tile completes the heaps.

    A tile is multiplied `panel` features at a time, so that those stay in the first-level cache.
    """
    (n_queries, n_features), n_exact = queries.points.shape, 0
    for tile in range(start, stop):
        terms = tiles.terms[tile]
        for first in range(0, n_features, panel):
            end = first + panel
            for q in range(n_queries):
                at = np.uint64(work.next_cell[q] if first else queries.starts[q])
                products = broadcast(np.float32(0))
                while queries.features[at] < end:
                    of_rows = load(terms[queries.features[at]])
                    products = multiply_add(broadcast(queries.terms[at]), of_rows, products)
                    at += np.uint64(1)
                earlier = load(work.products[q]) if first else load(tiles.norms[tile])
                products = multiply_add(broadcast(np.float32(1)), earlier, products)
                if end < n_features:
                    store(work.products[q], products)
                    work.next_cell[q] = at
                elif lanes_at_most(products, work.limits[q]):
                    store(work.products[q], products)
                    _add_candidates(tiles, tile, queries.gaps[q], work, q)
                    if work.n_candidates[q] + TILE_SIZE > work.candidates.shape[1]:
                        n_exact += _measure_candidates(tiles, queries, work, heaps, q)
    if stop == len(tiles.terms):
        for q in range(n_queries):
            n_exact += _measure_candidates(tiles, queries, work, heaps, q)
    return n_exact


@kernel(inner=True)
def _add_candidates(tiles: Tiles, tile: int, query_gap: float, work: Workspace, q: int) -> None:
    products, upper_bounds = work.products[q], work.upper_bounds[q]
    lanes = lanes_at_most(load(products), work.limits[q])
    while lanes:
        lane, at = trailing_zeros(lanes), work.n_candidates[q]
        work.candidates[q, at] = tile * TILE_SIZE + lane
        work.candidate_products[q, at], work.n_candidates[q] = products[lane], at + 1
        bound = products[lane] + tiles.gaps[tile, lane]
        for rank in range(len(upper_bounds) - 1):  # an insertion with no branch to mispredict
            upper_bounds[rank] = min(upper_bounds[rank], max(upper_bounds[rank + 1], bound))
        work.limits[q] = upper_bounds[0] + query_gap
        lanes &= (lanes - 1) & lanes_at_most(load(products), work.limits[q])


@kernel(inner=True)
def _measure_candidates(
    tiles: Tiles, queries: Queries, work: Workspace, heaps: Heaps, q: int
) -> int:
    """Offer those that are still within the limit at their exact distances, and count them."""
    n_exact = 0
    for at in range(work.n_candidates[q]):
        if work.candidate_products[q, at] > work.limits[q]:
            continue
        tile, lane = divmod(work.candidates[q, at], TILE_SIZE)
        point, query, distance = tiles.points[tiles.rows[tile, lane]], queries.points[q], 0.0
        for word in range(queries.off_centre.shape[1]):  # where both are at the centre, 0 is added
            bits = tiles.off_centre[tile, lane, word] | queries.off_centre[q, word]
            while bits:
                feature, bits = next_feature(word, bits)
                difference = point[feature] * tiles.scale - query[feature]
                distance += difference * difference
        offer(heaps, q, distance, tiles.rows[tile, lane])
        n_exact += 1
    work.n_candidates[q] = 0
    return n_exact
