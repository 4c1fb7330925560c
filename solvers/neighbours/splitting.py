"""Split the nodes of a k-d tree along the feature of greatest variance, compiled."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.random import scrambled

SAMPLE_ROWS = 16  # these choose a node's feature


@kernel(allocates=False)
def split_nodes(points: Floats, scale: float, rows: Ints, half: int, row_mask: int) -> None:
    """Each run of 2·half rows is a node. Move the lowest along one feature to its first half.

    A key holds a value in its high bits and the row in its low ones, so ties split by row.
    """
    for start in range(0, len(rows) - half, 2 * half):
        node = rows[start : start + 2 * half]
        feature = _widest_feature(points, scale, node)
        origin = points[node[0], feature] * scale  # or an offset would use up the high bits
        for at in range(len(node)):
            value = points[np.uint64(node[at]), feature] * scale - origin
            node[at] |= _ordered_bits(value) & ~row_mask
        _select(node, half)
        for at in range(len(node)):
            node[at] &= row_mask


@kernel(inline=True)
def _widest_feature(points: Floats, scale: float, rows: Ints) -> int:
    widest, greatest_variance, step = 0, 0.0, len(rows) // SAMPLE_ROWS
    for feature in range(points.shape[1]):
        origin, total, squares = points[rows[0], feature] * scale, 0.0, 0.0
        for at in range(SAMPLE_ROWS):
            value = points[np.uint64(rows[at * step]), feature] * scale - origin
            total, squares = total + value, squares + value * value
        variance = squares - total * total / SAMPLE_ROWS
        if variance > greatest_variance:
            widest, greatest_variance = feature, variance
    return widest


@kernel(inline=True)
def _ordered_bits(value: float) -> np.int64:
    """Return an integer that sorts as the number does."""
    bits = np.float64(value).view(np.int64)
    return bits ^ ((bits >> 63) & (2**63 - 1))


@kernel(inner=True)
def _select(keys: Ints, rank: int) -> None:
    """Move the `rank` lowest of distinct keys to the front, by Hoare's quickselect."""
    start, stop = 0, len(keys)
    while start < rank < stop:
        pivot = _pivot(keys[start:stop], np.int64(scrambled(np.uint64(start + stop))))
        n_lower = np.uint64(start)
        for at in range(np.uint64(start), np.uint64(stop)):  # no branch, so none is mispredicted
            key = keys[at]
            keys[at], keys[n_lower] = keys[n_lower], key
            n_lower += np.uint64(key < pivot)
        if np.int64(n_lower) <= rank:
            start = int(np.int64(n_lower))
        else:
            stop = int(np.int64(n_lower))


@kernel(inline=True)
def _pivot(keys: Ints, random_bits: np.int64) -> np.int64:
    """Return the median of the middle key and one on each side of it. It is never the lowest."""
    middle, last, fraction = len(keys) // 2, len(keys) - 1, random_bits & 0xFFFF
    a, b, c = keys[middle * fraction >> 16], keys[middle], keys[last - (last // 2 * fraction >> 16)]
    pivot: np.int64 = max(min(a, b), min(max(a, b), c)) if last > 1 else max(a, b)
    return pivot
