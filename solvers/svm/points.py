"""Rows in the form that the kernel functions read: whole, or without their many zeros."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import DOUBLE_LANES, aligned_empty, broadcast, store

TILE_ROWS = DOUBLE_LANES
MIN_SPARSE_FEATURES = 32  # with fewer, the exponential takes most of the time anyway
MAX_SPARSE_DENSITY = 0.5
SAMPLE_ROWS = 32

_NO_FEATURES, _NO_FLOATS = np.zeros(0, np.uint32), np.zeros(0)


class Points(NamedTuple):
    """Point s has the cells values[starts[s] : starts[s + 1]].

    Dense points list every cell. Sparse ones are measured from an origin, and leave out the zeros.
    """

    n_features: int
    is_sparse: bool
    starts: Ints
    values: Floats
    features: NDArray[np.uint32] = _NO_FEATURES  # the feature of each value
    squared_norms: Floats = _NO_FLOATS
    origin: Floats = _NO_FLOATS


def dense_points(rows: Floats) -> Points:
    n_samples, n_features = rows.shape
    starts = np.arange(n_samples + 1) * n_features
    return Points(n_features, False, starts, kernel_ready(rows).ravel())


def sparse_points(rows: Floats, origin: Floats) -> Points:
    (n_samples, n_features), n_cells = rows.shape, np.count_nonzero(rows != origin)
    starts, norms = np.zeros(n_samples + 1, np.int64), np.empty(n_samples)
    values, features = np.empty(n_cells + 1), np.empty(n_cells + 1, np.uint32)
    points = Points(n_features, True, starts, values, features, norms, origin)
    _list_cells(kernel_ready(rows), points)
    return points


def sparse_origin(rows: Floats, may_shift: bool) -> Floats | None:
    """Find an origin from which most cells are 0: the medians if rows may be shifted, or else 0."""
    if rows.shape[1] < MIN_SPARSE_FEATURES or not len(rows):
        return None
    sample = rows[:: 1 + len(rows) // SAMPLE_ROWS]
    origin = np.zeros(rows.shape[1])
    if may_shift:
        origin[:] = np.sort(sample, axis=0)[len(sample) // 2]
    is_sparse = np.count_nonzero(sample != origin) <= MAX_SPARSE_DENSITY * sample.size
    return origin if is_sparse else None


@kernel(allocates=False)
def _list_cells(rows: Floats, points: Points) -> None:
    k = 0
    for s in range(len(rows)):
        for f in range(points.n_features):
            # Writing every cell, and keeping only some, is quicker than a branch.
            points.values[k], points.features[k] = rows[s, f] - points.origin[f], f
            k += rows[s, f] != points.origin[f]
        points.starts[s + 1], squared_norm = k, 0.0
        for value in points.values[points.starts[s] : k]:
            squared_norm += value * value
        points.squared_norms[s] = squared_norm


def count_tiles(n_points: int) -> int:
    return -(-n_points // TILE_ROWS)


def cells_per_point(points: Points) -> float:
    return len(points.values) / max(len(points.starts) - 1, 1)


def tiles_of(points: Points, rows: Ints) -> Floats:
    tiles = empty_tiles(points, len(rows))
    fill_tiles(points, rows, tiles)
    return tiles


def empty_tiles(points: Points, n_points: int) -> Floats:
    """A tile holds a few points side by side: a line for each feature, and one for their norms."""
    return aligned_empty((count_tiles(n_points), points.n_features + 1, TILE_ROWS), np.float64)


@kernel(allocates=False)
def fill_tiles(points: Points, rows: Ints, tiles: Floats) -> None:
    """Copy these points into tiles, and pad the last with zeros."""
    for t in range(len(rows)):
        tile, lane = tiles[t // TILE_ROWS], t % TILE_ROWS
        if lane == 0:
            for line in range(len(tile)):
                store(tile[line], broadcast(0.0))
        start, stop = points.starts[rows[t]], points.starts[rows[t] + 1]
        values, features = points.values[start:stop], points.features[start:stop]
        for k in range(len(values)):
            tile[features[k] if points.is_sparse else k, lane] = values[k]
        if points.is_sparse:
            tile[points.n_features, lane] = points.squared_norms[rows[t]]
