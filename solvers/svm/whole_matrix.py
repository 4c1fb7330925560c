"""The whole kernel matrix of some rows, for wide data.

One row of it reads all the points from memory. A strip of rows reads them no more often, several
strips run at once, and symmetry halves the work. All pairs of classes can then share the result.
"""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled.simd import aligned_empty
from ..runtime.threads import in_parallel
from .dual_problem import TrainingPoints
from .kernel_matrix import kernel_block
from .points import TILE_ROWS, Points, cells_per_point, count_tiles, tiles_of

WIDE_THRESHOLD = 96  # cells in a point: with fewer, computing only the rows needed is quicker
STRIP_ROWS = 2 * TILE_ROWS


class WholeMatrix(NamedTuple):
    rows: Ints  # in ascending order
    values: Floats

    def holds(self, rows: Ints) -> bool:
        if len(rows) > len(self.rows):
            return False
        return bool((self.rows.take(self.rows.searchsorted(rows), mode="clip") == rows).all())

    def expand(self, vectors: Ints, beta: Floats, rows: Ints) -> Floats:
        """Return Σ β·K(vector, z) for each z of `rows`."""
        sums = np.zeros(len(self.rows))
        for position, multiplier in zip(self.rows.searchsorted(vectors), beta, strict=True):
            sums += multiplier * self.values[position]
        return sums[self.rows.searchsorted(rows)]


NO_MATRIX = WholeMatrix(np.zeros(0, np.int64), np.zeros((0, 0)))


def is_wide(points: Points) -> bool:
    return cells_per_point(points) >= WIDE_THRESHOLD


def whole_matrix(training: TrainingPoints, rows: Ints, max_cells: int) -> WholeMatrix:
    """Compute the matrix if it has at most `max_cells`, or else return NO_MATRIX."""
    parameters, points = training.kernel.parameters, training.points
    if len(rows) ** 2 > max_cells:
        return NO_MATRIX
    tiles, values = tiles_of(points, rows), np.empty((len(rows), len(rows)))

    def fill_strip(start: int) -> None:
        strip = rows[start : start + STRIP_ROWS]
        stop = start + len(strip)
        n_tiles = count_tiles(stop)  # up to the diagonal
        block = aligned_empty((len(strip), n_tiles * TILE_ROWS), np.float64)
        kernel_block(parameters, points, strip, tiles[:n_tiles], block.ravel())
        block = block[:, :stop]
        values[start:stop, :stop], values[:stop, start:stop] = block, block.T

    in_parallel(fill_strip, range(0, len(rows), STRIP_ROWS)[::-1])
    return WholeMatrix(rows, values)
