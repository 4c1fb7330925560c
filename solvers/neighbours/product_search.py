"""The exact k nearest rows by Euclidean distance, with matrix products as a filter.

|x − z|² = |x|² − 2·x·z + |z|² makes most of the work a matrix product, but loses digits. So the
product only gives each squared distance a lower and an upper bound, which `terms.py` derives. A
row is a candidate if its lower bound is within the k-th least upper bound. The few candidates
then get the very sum that the k-d tree computes, so both find the same rows, even among ties.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.matrices import matmul
from .heap import Heaps, offer
from .simd import SINGLE_LANES, broadcast, lanes_at_most, load, lowest_bit, multiply_add, store
from .terms import Singles, Terms

TILE_SIZE = SINGLE_LANES


class Tiles(NamedTuple):
    """The distinct training rows, 64 to a tile. A row's slot is 64·tile + lane."""

    terms: Singles  # tiles by terms by lanes
    rows: Ints  # these three are by slot
    gaps: Floats
    off_centre: Ints
    points: Floats  # by training row, and not yet in the unit
    scale: float  # 1/unit


class SparseRows(NamedTuple):
    """The cells of a matrix that are not 0, row by row."""

    starts: Ints
    columns: NDArray[np.uint32]
    values: Singles


class Queries(NamedTuple):
    points: Floats
    terms: Terms
    offsets: Floats  # a product plus this is the lower bound
    sparse_terms: SparseRows  # empty unless most terms are 0


class Candidates(NamedTuple):
    """Each field has a row for each query."""

    upper_bounds: Heaps  # the k least
    limits: Singles  # the greatest product that a candidate may have
    counts: Ints
    slots: Ints
    products: Singles


@kernel(allocates=False)
def search_tiles(
    tiles: Tiles,
    start: int,
    stop: int,
    queries: Queries,
    candidates: Candidates,
    products: Singles,
    heaps: Heaps,
) -> int:
    """Search some tiles, and count the exact distances. The last tile completes the heaps."""
    n_queries, n_exact = len(queries.points), 0
    for tile in range(start, stop):
        for first in range(0, n_queries, len(products)):
            batch, limits = products[: n_queries - first], candidates.limits[first:]
            if len(queries.sparse_terms.starts):
                _sparse_matmul(queries.sparse_terms, first, tiles.terms[tile], batch)
            else:
                matmul(queries.terms.values[first : first + len(batch)], tiles.terms[tile], batch)
            for at in range(len(batch)):
                if lanes_at_most(load(batch[at]), limits[at]):
                    q = first + at
                    _add_candidates(tiles, tile, queries, q, candidates, batch[at])
                    if candidates.counts[q] + TILE_SIZE > candidates.slots.shape[1]:
                        n_exact += _measure_candidates(tiles, queries, q, candidates, heaps)
    if stop == len(tiles.terms):
        for q in range(n_queries):
            n_exact += _measure_candidates(tiles, queries, q, candidates, heaps)
    return n_exact


@kernel(inline=True)
def _sparse_matmul(matrix: SparseRows, first: int, tile: Singles, products: Singles) -> None:
    starts = matrix.starts[first:]
    for row in range(len(products)):
        totals = broadcast(np.float32(0))
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            terms = load(tile[matrix.columns[at]])
            totals = multiply_add(broadcast(matrix.values[at]), terms, totals)
        store(products[row], totals)


@kernel(inline=True)
def _add_candidates(
    tiles: Tiles, tile: int, queries: Queries, q: int, candidates: Candidates, products: Singles
) -> None:
    lanes = lanes_at_most(load(products), candidates.limits[q])
    while lanes:
        lane, count = lowest_bit(lanes), candidates.counts[q]
        slot, product = tile * TILE_SIZE + lane, products[lane]
        candidates.slots[q, count], candidates.products[q, count] = slot, product
        candidates.counts[q] = count + 1
        upper_bound = product + queries.offsets[q] + queries.terms.gaps[q] + tiles.gaps[slot]
        offer(candidates.upper_bounds, q, upper_bound, tiles.rows[slot])
        candidates.limits[q] = candidates.upper_bounds.distances[q, 0] - queries.offsets[q]
        lanes &= (lanes - 1) & lanes_at_most(load(products), candidates.limits[q])


@kernel(inner=True)
def _measure_candidates(
    tiles: Tiles, queries: Queries, q: int, candidates: Candidates, heaps: Heaps
) -> int:
    """Offer those that are still within the limit at their exact distances, and count them."""
    n_exact = 0
    for at in range(candidates.counts[q]):
        if candidates.products[q, at] > candidates.limits[q]:
            continue
        slot, distance = candidates.slots[q, at], 0.0
        point, query = tiles.points[tiles.rows[slot]], queries.points[q]
        for word in range(tiles.off_centre.shape[1]):  # where both are at the centre, 0 is added
            features = tiles.off_centre[slot, word] | queries.terms.off_centre[q, word]
            while features:
                feature = np.uint64(64 * word + lowest_bit(features))
                difference = point[feature] * tiles.scale - query[feature]
                distance += difference * difference
                features &= features - 1
        offer(heaps, q, distance, tiles.rows[slot])
        n_exact += 1
    candidates.counts[q] = 0
    return n_exact
