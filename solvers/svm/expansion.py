"""Kernel expansions Σ βₛ·K(xₛ, z) at many points z. They give both predictions and gradients."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.simd import (
    aligned_empty,
    aligned_zeros,
    broadcast,
    load,
    multiply_add,
    store,
)
from ..runtime.pausing import checkpoint, slice_length
from ..runtime.threads import balanced_block
from .kernel_function import Kernel, kernel_operations
from .kernel_matrix import KernelParameters, kernel_block
from .points import (
    TILE_ROWS,
    Points,
    count_tiles,
    dense_points,
    empty_tiles,
    fill_tiles,
    sparse_points,
)

BLOCK_VECTORS = 32  # their kernel values with one tile stay in the fastest cache
N_BLOCKS = 16  # enough to share among threads
MIN_BLOCK_OPERATIONS = 1_000_000  # a shorter block is not worth waking a thread for
MAX_BLOCK_SUMS = 2**18  # bounds the memory, since there may be thousands of machines


class Terms(NamedTuple):
    """Vector s is point rows[s], and has the multipliers beta[starts[s] : starts[s + 1]]."""

    rows: Ints
    starts: Ints
    beta: Floats
    machines: Ints  # the machine of each multiplier


@dataclass(frozen=True, eq=False)
class Expansion:
    """The sums of one or more machines, which share each kernel value."""

    kernel: Kernel
    vectors: Points
    terms: Terms
    n_machines: int = 1

    @classmethod
    def of_one_machine(cls, kernel: Kernel, vectors: Points, rows: Ints, beta: Floats) -> Self:
        terms = Terms(rows, np.arange(len(rows) + 1), beta, np.zeros(len(rows), np.int64))
        return cls(kernel, vectors, terms)

    def at(self, points: Points, rows: Ints) -> Floats:
        """Return the sums as machines by rows. The points have the form of the vectors."""
        sums = aligned_zeros((self.n_machines, count_tiles(len(rows)), TILE_ROWS), np.float64)
        tile = empty_tiles(points, 1)
        scratch = aligned_empty((BLOCK_VECTORS * TILE_ROWS,), np.float64)
        parameters, terms = self.kernel.parameters, self.terms
        length = slice_length(len(rows) * kernel_operations(self.vectors))
        for s in range(0, len(terms.rows), length):  # short calls let Ctrl-C in
            checkpoint()
            part = Terms(terms.rows[s : s + length], terms.starts[s:], terms.beta, terms.machines)
            add_terms(parameters, self.vectors, part, points, rows, tile, scratch, sums)
        return sums.reshape(self.n_machines, -1)[:, : len(rows)]

    def at_new_rows(self, design: Floats) -> Floats:
        origin = self.vectors.origin
        points = sparse_points(design, origin) if self.vectors.is_sparse else dense_points(design)
        return self.at(points, np.arange(len(design)))

    def block_length(self, n_points: int) -> int:
        """Choose how many points to give a thread at once."""
        operations = TILE_ROWS * (1 + len(self.terms.rows)) * kernel_operations(self.vectors)
        n_tiles = count_tiles(n_points)
        most = max(n_tiles // N_BLOCKS, int(MIN_BLOCK_OPERATIONS / operations))
        most = min(most, slice_length(operations), MAX_BLOCK_SUMS // (TILE_ROWS * self.n_machines))
        return TILE_ROWS * balanced_block(n_tiles, max(1, most))


@kernel(allocates=False)
def add_terms(
    parameters: KernelParameters,
    vectors: Points,
    terms: Terms,
    points: Points,
    rows: Ints,
    tile: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    """Add each term β·K(x, z) to its machine's sum, for each z of `rows`."""
    for t in range(sums.shape[1]):
        fill_tiles(points, rows[t * TILE_ROWS : (t + 1) * TILE_ROWS], tile)
        for first in range(0, len(terms.rows), BLOCK_VECTORS):
            block, starts = terms.rows[first : first + BLOCK_VECTORS], terms.starts[first:]
            kernel_block(parameters, vectors, block, tile, scratch)
            for s in range(len(block)):
                K = load(scratch[s * TILE_ROWS :])
                for k in range(np.uint64(starts[s]), np.uint64(starts[s + 1])):
                    total = sums[np.uint64(terms.machines[k]), t]
                    store(total, multiply_add(broadcast(terms.beta[k]), K, load(total)))
