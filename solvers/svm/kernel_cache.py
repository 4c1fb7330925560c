"""A least-recently-used cache of rows of the kernel matrix, of which SMO needs only some."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import aligned_empty
from .dual_problem import TrainingPoints
from .kernel_matrix import KernelParameters, kernel_block
from .packed_argmax import LOWEST, pack, unpack_index
from .points import TILE_ROWS, Points, count_tiles, fill_tiles, tiles_of
from .whole_matrix import WholeMatrix

NONE = -1
MAX_COPIED_CELLS = 2**21  # rows of a whole matrix are quick to copy again, so few are kept


class RowSource(NamedTuple):
    """Gives rows of one subproblem's kernel matrix. Index t stands for point rows[t]."""

    parameters: KernelParameters
    points: Points
    rows: Ints
    diagonal: Floats
    tiles: Floats  # those points, unless there is a matrix to copy from
    matrix: Floats  # the kernel matrix of those points and perhaps others, or empty
    positions: Ints  # for each t, its place in that matrix


class KernelCache(NamedTuple):
    source: RowSource
    slots: Floats  # each holds one row of the matrix, padded to whole tiles
    slot_of: Ints  # for each t, its slot or NONE
    owner: Ints  # for each slot, its t or NONE
    last_use: Ints  # for each slot, the clock when it was last read
    clock: Ints  # one number: the reads so far


def row_source(
    training: TrainingPoints, rows: Ints, matrix: WholeMatrix, max_rows: int | None = None
) -> RowSource:
    """The matrix must hold these rows, or be empty. For a batch, `max_rows` limits the tiles."""
    return RowSource(
        training.kernel.parameters,
        training.points,
        rows,
        training.diagonal[rows],
        tiles=tiles_of(training.points, rows[: 0 if len(matrix.rows) else max_rows]),
        matrix=matrix.values,
        positions=matrix.rows.searchsorted(rows),
    )


class CacheMemory:
    """Room for one cache, which subproblems use in turn, since fresh memory is slow to touch."""

    def __init__(self, max_cells: int, max_rows: int) -> None:
        width = count_tiles(max_rows) * TILE_ROWS
        self._cells = aligned_empty((min(max(max_cells, 2 * width), width**2),), np.float64)
        self._cache: KernelCache | None = None

    def cache_for(self, source: RowSource) -> KernelCache:
        """Return the present cache if it has this source, or else replace it by an empty one."""
        if self._cache is None or self._cache.source is not source:
            return self.empty_cache(source, len(source.rows))
        return self._cache

    def empty_cache(self, source: RowSource, n_samples: int) -> KernelCache:
        width = count_tiles(n_samples) * TILE_ROWS
        cells = self._cells[:MAX_COPIED_CELLS] if len(source.matrix) else self._cells
        n_slots = min(n_samples, len(cells) // width)
        self._cache = KernelCache(
            source,
            slots=cells[: n_slots * width].reshape(n_slots, width),
            slot_of=np.full(n_samples, NONE),
            owner=np.full(n_slots, NONE),
            last_use=np.zeros(n_slots, np.int64),
            clock=np.zeros(1, np.int64),
        )
        return self._cache


@kernel(inline=True)
def cache_of_part(cache: KernelCache, start: int, stop: int) -> KernelCache:
    """Empty the cache of a batch, and give it to the machine that has these of its rows."""
    whole, n_samples = cache.source, stop - start
    source = RowSource(
        whole.parameters,
        whole.points,
        whole.rows[start:stop],
        whole.diagonal[start:stop],
        whole.tiles[: -(-n_samples // TILE_ROWS)],
        whole.matrix,
        whole.positions[start:stop],
    )
    if not len(source.matrix):
        fill_tiles(source.points, source.rows, source.tiles)
    for t in range(n_samples):
        cache.slot_of[t] = NONE
    slots = cache.slots[:n_samples]
    for slot in range(len(slots)):
        cache.owner[slot], cache.last_use[slot] = NONE, 0
    return KernelCache(source, slots, cache.slot_of, cache.owner, cache.last_use, cache.clock)


@kernel(inline=True)
def cached_row(cache: KernelCache, t: int) -> Floats:
    """Return row t of the kernel matrix. It stays valid while one other row is read."""
    if cache.slot_of[t] == NONE:
        _load_row(cache, t)
    slot = cache.slot_of[t]
    cache.clock[0] += 1
    cache.last_use[slot] = cache.clock[0]
    row: Floats = cache.slots[slot]
    return row


@kernel(inner=True)
def _load_row(cache: KernelCache, t: int) -> None:
    """Put row t in the least recently used slot; of those never used, the first."""
    last, oldest = len(cache.slots) - 1, LOWEST
    for slot in range(last + 1):
        oldest = max(oldest, pack(-1.0 - cache.last_use[slot], last - slot))
    slot = last - unpack_index(oldest)
    if cache.owner[slot] != NONE:
        cache.slot_of[cache.owner[slot]] = NONE
    cache.owner[slot], cache.slot_of[t] = t, slot

    source, out = cache.source, cache.slots[slot]
    if len(source.matrix):
        whole_row = source.matrix[source.positions[t]]
        for s in range(len(source.rows)):
            out[s] = whole_row[np.uint64(source.positions[s])]
    else:
        kernel_block(source.parameters, source.points, source.rows[t : t + 1], source.tiles, out)
