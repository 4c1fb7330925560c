"""Terms in single precision whose product gives bounds on a squared Euclidean distance.

Let a be a query and b a training row, both less a centre. Their product is (1 − ε)·|b|² − 2·a·b,
where ε is about 2·(n + 4)·2⁻²⁴ if no summand passes through more than n additions. Rounding then
moves it by less than ε·(|a|² + |b|²) (Higham, 2002, section 3.1). So

    product  ≤  |a − b|² − (1 − ε)·|a|²  ≤  product + 2ε·|a|² + 2ε·|b|².

The last two summands are the query's and the row's *gap*. An outlier widens only its own.
Each *panel* of features is summed by itself, which keeps n small on a wide table.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import SINGLE_LANES, aligned_empty
from ..runtime.threads import over_rows
from .training_rows import BLOCK_CELLS, TrainingRows

Singles = NDArray[np.float32]

TILE_SIZE = SINGLE_LANES
MIN_PANEL, MAX_PANEL = 96, 1024  # of a tile, 96 features take 24 kB
MAGNIFICATION = 2.0**40  # puts the squares high in the range of single precision
UNDERFLOW = 2.0**-100  # more than a product can lose below that range
MAX_SQUARED_NORM = 2.0**140  # a longer query could overflow it
END_OF_ROW = 2**32 - 1


class Tiles(NamedTuple):
    """The distinct training rows, 64 to a tile."""

    terms: Singles  # b: tiles by features by lanes
    norms: Singles  # (1 − ε)·|b|²: tiles by lanes, as are the next two
    gaps: Floats
    rows: Ints
    off_centre: Ints  # tiles by lanes by words: a bit for each feature in which b is not 0
    points: Floats  # by training row, and not yet in the unit
    scale: float  # 1/unit

    @classmethod
    def of(cls, training: TrainingRows, centre: Floats) -> Self:
        order, n_features = training.shuffled(), len(centre)
        n_tiles = -(-len(order) // TILE_SIZE)
        tiles = cls(
            terms=aligned_empty((n_tiles, n_features, TILE_SIZE), np.float32),
            norms=aligned_empty((n_tiles, TILE_SIZE), np.float32),
            gaps=np.zeros((n_tiles, TILE_SIZE)),
            rows=np.resize(order, (n_tiles, TILE_SIZE)),
            off_centre=np.empty((n_tiles, TILE_SIZE, _count_words(n_features)), np.int64),
            points=training.points,
            scale=1 / training.unit,
        )

        def fill(start: int, stop: int) -> None:
            tiles.terms[start:stop] = 0
            _fill_tiles(tiles, start, stop, centre, _relative_error(n_features))

        over_rows(fill, n_tiles, BLOCK_CELLS // (n_features * TILE_SIZE) + 1)
        tiles.norms.reshape(-1)[len(order) :] = np.nan  # so the padding is never a candidate
        return tiles


class Queries(NamedTuple):
    """Their terms are a sparse matrix. Each row lists its cells, and then END_OF_ROW."""

    starts: Ints  # each row's first cell, and the number of cells
    features: NDArray[np.uint32]
    terms: Singles  # −2a
    gaps: Floats
    off_centre: Ints  # queries by words
    points: Floats

    @classmethod
    def of(cls, points: Floats, centre: Floats) -> Self:
        n_queries, n_features = points.shape
        queries = cls(
            starts=np.zeros(n_queries + 1, np.int64),
            features=np.empty(points.size + n_queries, np.uint32),
            terms=np.empty(points.size + n_queries, np.float32),
            gaps=np.empty(n_queries),
            off_centre=np.empty((n_queries, _count_words(n_features)), np.int64),
            points=points,
        )
        _fill_queries(queries, centre, _relative_error(n_features))
        return queries


def _count_words(n_features: int) -> int:
    return -(-n_features // 64)


def _relative_error(n_features: int) -> float:
    n_additions = min(n_features, MAX_PANEL) + math.ceil(n_features / MIN_PANEL)
    return math.expm1(2 * (n_additions + 4) * 2.0**-24)


@kernel(allocates=False)
def _fill_tiles(tiles: Tiles, start: int, stop: int, centre: Floats, epsilon: float) -> None:
    n_words, step = tiles.off_centre.shape[2], MAX_PANEL // 64
    for tile in range(start, stop):
        norms = tiles.gaps[tile]  # the gaps replace them at the end
        for first in range(0, n_words, step):  # so that the terms stay in the cache for every lane
            for lane in range(TILE_SIZE):
                point, norm = tiles.points[tiles.rows[tile, lane]], norms[lane]
                for word in range(first, min(first + step, n_words)):
                    bits = _off_centre(point, tiles.scale, centre, word)
                    tiles.off_centre[tile, lane, word] = bits
                    while bits:
                        feature, bits = next_feature(word, bits)
                        b = (point[feature] * tiles.scale - centre[feature]) * MAGNIFICATION
                        tiles.terms[tile, feature, lane] = b
                        norm += b * b
                norms[lane] = norm
        for lane in range(TILE_SIZE):
            tiles.norms[tile, lane] = (1 - epsilon) * norms[lane]
            tiles.gaps[tile, lane] = 2 * epsilon * norms[lane]


@kernel(allocates=False)
def _fill_queries(queries: Queries, centre: Floats, epsilon: float) -> None:
    for q in range(len(queries.points)):
        point, norm, at = queries.points[q], 0.0, queries.starts[q]
        for word in range(queries.off_centre.shape[1]):
            bits = queries.off_centre[q, word] = _off_centre(point, 1.0, centre, word)
            while bits:
                feature, bits = next_feature(word, bits)
                a = (point[feature] - centre[feature]) * MAGNIFICATION
                queries.features[at], queries.terms[at] = feature, -2 * a
                norm, at = norm + a * a, at + 1
        if norm > MAX_SQUARED_NORM:  # with no terms and an infinite gap, every row is a candidate
            norm, at = np.inf, queries.starts[q]
        queries.features[at], queries.starts[q + 1] = END_OF_ROW, at + 1
        queries.gaps[q] = 2 * (epsilon * norm + UNDERFLOW)


@kernel(inner=True)
def _off_centre(point: Floats, scale: float, centre: Floats, word: int) -> int:
    """Return a bit for each of a word's 64 features in which the point differs from the centre."""
    values, middles, bits = point[64 * word :], centre[64 * word :], 0
    for bit in range(min(64, len(values))):
        bits |= (values[bit] * scale != middles[bit]) << bit
    return bits


@kernel(inner=True)
def next_feature(word: int, bits: int) -> tuple[np.uint64, int]:
    """Return the feature of the lowest bit, and the other bits."""
    return np.uint64(64 * word + trailing_zeros(bits)), bits & (bits - 1)
