"""Training rows in leaves of 32, whose distances to a query fill the lanes of one vector."""

from typing import Any, NamedTuple, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import DOUBLE_LANES, aligned_empty, lanes_at_most, store
from ..runtime.threads import over_rows
from .distance import exact_distance, to_points
from .heap import NO_ROW, Heaps, offer
from .training_rows import BLOCK_CELLS, TrainingRows

LEAF_SIZE = DOUBLE_LANES


class Leaves(NamedTuple):
    points: Floats  # leaves by features by lanes, in the unit
    rows: Ints  # leaves by lanes: the training row, or NO_ROW

    @classmethod
    def gather(cls, training: TrainingRows, order: Ints) -> Self:
        rows = in_lanes(order, order[-1])  # a repeated point leaves the last bounding box as it is
        points = aligned_empty((len(rows), training.points.shape[1], LEAF_SIZE), np.float64)

        def fill(start: int, stop: int) -> None:
            points[start:stop] = training.points.take(rows[start:stop], axis=0).swapaxes(1, 2)
            points[start:stop] *= 1 / training.unit

        over_rows(fill, len(rows), BLOCK_CELLS // points[0].size + 1)
        return cls(points, in_lanes(order, NO_ROW))


def in_lanes(values: NDArray[Any], padding: float) -> NDArray[Any]:
    """Group the first axis in runs of 32, along a new last axis."""
    shape = values.shape[1:]
    padded = np.concatenate([values, np.full((-len(values) % LEAF_SIZE, *shape), padding)])
    return padded.reshape(-1, LEAF_SIZE, *shape).swapaxes(1, -1)


@kernel(inline=True)
def search_leaf(
    leaves: Leaves, leaf: int, query: Floats, p: float, scratch: Floats, heaps: Heaps, q: int
) -> None:
    """Offer the leaf's rows that are no farther than the k-th nearest so far."""
    points = leaves.points[leaf]
    distances = to_points(query, points, p)
    store(scratch, distances)
    lanes = lanes_at_most(distances, heaps.distances[q, 0])
    while lanes:
        lane = trailing_zeros(lanes)
        distance = exact_distance(scratch[lane], points, lane, query, p)
        offer(heaps, q, distance, leaves.rows[leaf, lane])
        lanes &= (lanes - 1) & lanes_at_most(distances, heaps.distances[q, 0])
