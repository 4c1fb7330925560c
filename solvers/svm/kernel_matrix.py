"""Blocks of the kernel matrix, compiled. One point meets a whole tile of others in registers.

Indices in the inner loops are unsigned, which spares Numba's check for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.exponential import decay
from ..runtime.compiled.simd import broadcast, load, multiply_add, store
from .points import TILE_ROWS, Points

LINEAR, POLY, RBF = 0, 1, 2
BLOCK_FEATURES = 64  # that many lines of a tile stay in the fastest cache while the rows pass


class KernelParameters(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


@kernel(allocates=False)
def kernel_block(
    parameters: KernelParameters, points: Points, rows: Ints, tiles: Floats, out: Floats
) -> None:
    """Fill `out`, row after row, with K(x, z) for each x of `rows` and each z in the tiles."""
    is_rbf, width = parameters.kind == RBF, len(tiles) * TILE_ROWS
    n_at_once = points.n_features if points.is_sparse else BLOCK_FEATURES
    for t in range(len(tiles)):
        for first in range(0, points.n_features, n_at_once):
            lines = tiles[t][first:]
            for s in range(len(rows)):
                row, cells = np.uint32(rows[s]), out[np.uint32(s * width + t * TILE_ROWS) :]
                start = points.starts[row] + first
                stop = min(start + n_at_once, points.starts[row + 1])
                sums = load(cells) if first else broadcast(0.0)
                if is_rbf and not points.is_sparse:
                    sums = _add_squared_differences(points, start, stop, lines, sums)
                else:
                    sums = _add_products(points, start, stop, lines, sums)
                    if is_rbf:
                        sums = _squared_distances(points.squared_norms[row], lines[-1], sums)
                store(cells, sums)
    if is_rbf:
        decay(out[: len(rows) * width], parameters.gamma)
    elif parameters.kind == POLY:
        _raise_to_degree(parameters, out[: len(rows) * width])


@kernel(inner=True)
def _add_squared_differences(
    points: Points, start: int, stop: int, lines: Floats, sums: Any
) -> Any:
    """Differences lose no digits, however far the points are from 0."""
    for k in range(np.uint64(start), np.uint64(stop)):
        differences = load(lines[k - np.uint64(start)]) - broadcast(points.values[k])
        sums = multiply_add(differences, differences, sums)
    return sums


@kernel(inner=True)
def _add_products(points: Points, start: int, stop: int, lines: Floats, sums: Any) -> Any:
    for k in range(np.uint64(start), np.uint64(stop)):
        line = lines[points.features[k] if points.is_sparse else k - np.uint64(start)]
        sums = multiply_add(broadcast(points.values[k]), load(line), sums)
    return sums


@kernel(inner=True)
def _squared_distances(squared_norm: float, squared_norms: Floats, products: Any) -> Any:
    """‖x − z‖² = ‖x‖² + ‖z‖² − 2⟨x, z⟩, in which the zeros of x cost nothing.

    The `max` keeps the distance to a huge z from becoming ∞ − ∞.
    """
    norms = broadcast(squared_norm) + load(squared_norms)
    return norms + max(broadcast(-2.0) * products, broadcast(-1e308))


@kernel(inner=True)
def _raise_to_degree(parameters: KernelParameters, values: Floats) -> None:
    """Replace each v by (coef0 + γv)^degree, by repeated squaring."""
    for t in range(len(values)):
        base = parameters.coef0 + parameters.gamma * values[t]
        power = 1.0
        for bit in range(6):  # the degree is below 2⁶, and a fixed count vectorises
            power = power * base if parameters.degree >> bit & 1 else power
            base *= base
        values[t] = power
