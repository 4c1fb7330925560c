"""Each query's nearest rows so far, as a binary max-heap: the farthest is at index 0."""

from typing import NamedTuple, Self

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel

NO_ROW = 2**62


class Heaps(NamedTuple):
    distances: Floats  # queries by k
    rows: Ints
    next_copy: Ints  # for each training row, the next identical one, or NO_ROW

    @classmethod
    def empty(cls, n_queries: int, k: int, next_copy: Ints) -> Self:
        return cls(np.full((n_queries, k), np.inf), np.full((n_queries, k), NO_ROW), next_copy)


@kernel(inner=True)
def is_farther(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))


@kernel(inner=True)
def offer(heaps: Heaps, q: int, distance: float, row: int) -> None:
    """Add a row and its later copies, for as long as they are nearer than the farthest."""
    distances, rows = heaps.distances[q], heaps.rows[q]
    while row != NO_ROW and is_farther(distances[0], rows[0], distance, row):
        _replace_farthest(distances, rows, len(rows), distance, row)
        row = heaps.next_copy[row]


@kernel(allocates=False)
def sort_heaps(heaps: Heaps) -> None:
    """Put each heap in order, nearest first, by moving its farthest to the end again and again."""
    for q in range(len(heaps.rows)):
        distances, rows = heaps.distances[q], heaps.rows[q]
        for last in range(len(rows) - 1, 0, -1):
            distance, row = distances[last], rows[last]
            distances[last], rows[last] = distances[0], rows[0]
            _replace_farthest(distances, rows, last, distance, row)


@kernel(inner=True)
def _replace_farthest(distances: Floats, rows: Ints, size: int, distance: float, row: int) -> None:
    """Put a row on top, and sift it down. Unsigned indices need no check for being negative."""
    one, last = np.uint64(1), np.uint64(size - 1)
    at, left = np.uint64(0), one
    while left <= last:
        right = min(left + one, last)
        use_right = is_farther(distances[right], rows[right], distances[left], rows[left])
        child = left + np.uint64(use_right)
        if not is_farther(distances[child], rows[child], distance, row):
            break
        distances[at], rows[at] = distances[child], rows[child]
        at, left = child, child + child + one
    distances[at], rows[at] = distance, row
