"""The nearest rows so far, as a binary max-heap in two arrays: the farthest is at index 0."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel

NO_ROW = 2**62


@kernel(inner=True)
def clear(distances: Floats, rows: Ints) -> None:
    for at in range(len(distances)):
        distances[at], rows[at] = np.inf, NO_ROW


@kernel(inner=True)
def is_farther(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))


@kernel(inner=True)
def replace_farthest(distances: Floats, rows: Ints, distance: float, row: int) -> None:
    """Put a row on top, and sift it down."""
    at = 0
    while 2 * at + 1 < len(distances):
        left, right = 2 * at + 1, min(2 * at + 2, len(distances) - 1)
        use_right = is_farther(distances[right], rows[right], distances[left], rows[left])
        child = right if use_right else left
        if not is_farther(distances[child], rows[child], distance, row):
            break
        distances[at], rows[at] = distances[child], rows[child]
        at = child
    distances[at], rows[at] = distance, row
