"""A least-recently-used cache of rows of the kernel matrix, which is too large to hold whole.

Most rows are needed only once, and fresh memory is slow to touch. So the cache starts with a part
of its slots open, and opens more only when a row that it evicted is needed again.
"""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..runtime.compiled import kernel
from .kernel_matrix import KernelParameters, kernel_row
from .packed_argmax import LOWEST, pack, unpack_index

INITIAL_CELLS = 2**21
NONE, EVICTED = -1, -2


class KernelCache(NamedTuple):
    """The kernel matrix of some training rows. Index t stands for `points[rows[t]]`."""

    parameters: KernelParameters
    points: Floats
    rows: Ints
    columns: Floats  # those points, as features by rows
    diagonal: Floats
    slots: Floats  # each holds one row of the matrix
    slot_of: Ints  # for each t, its slot, NONE or EVICTED
    owner: Ints  # for each slot, its t or NONE
    last_use: Ints  # for each slot, the clock when it was last read
    clock: Ints  # one number: the reads so far
    n_open: Ints  # one number: how many slots may be used


def empty_cache(
    parameters: KernelParameters,
    points: Floats,
    rows: Ints,
    diagonal: Floats,
    memory: Floats,
    n_open: int = 0,
) -> KernelCache:
    """Make a cache in `memory`, which has room for at least two rows of the matrix."""
    n_samples = len(rows)
    n_slots = min(n_samples, len(memory) // n_samples)
    return KernelCache(
        parameters,
        points,
        rows,
        columns=kernel_ready((points if n_samples == len(points) else points[rows]).T),
        diagonal=diagonal[rows],
        slots=memory[: n_slots * n_samples].reshape(n_slots, n_samples),
        slot_of=np.full(n_samples, NONE),
        owner=np.full(n_slots, NONE),
        last_use=np.zeros(n_slots, np.int64),
        clock=np.zeros(1, np.int64),
        n_open=np.array([min(max(n_open, INITIAL_CELLS // n_samples, 2), n_slots)]),
    )


@kernel(inline=True)
def cached_row(cache: KernelCache, t: int) -> Floats:
    """Return row t of the kernel matrix. It stays valid while one other row is read."""
    if cache.slot_of[t] < 0:
        out = cache.slots[_assign_slot(cache, t)]
        kernel_row(cache.parameters, cache.points[cache.rows[t]], cache.columns, out)
    slot = cache.slot_of[t]
    cache.clock[0] += 1
    cache.last_use[slot] = cache.clock[0]
    row: Floats = cache.slots[slot]
    return row


@kernel(inner=True)
def _assign_slot(cache: KernelCache, t: int) -> int:
    """Give row t the least recently used slot; of those never used, the first."""
    if cache.slot_of[t] == EVICTED:
        cache.n_open[0] = min(cache.n_open[0] + 2, len(cache.slots))
    last, oldest = cache.n_open[0] - 1, LOWEST
    for slot in range(last + 1):
        oldest = max(oldest, pack(-1.0 - cache.last_use[slot], last - slot))
    chosen: int = last - unpack_index(oldest)
    if cache.owner[chosen] != NONE:
        cache.slot_of[cache.owner[chosen]] = EVICTED
    cache.owner[chosen], cache.slot_of[t] = t, chosen
    return chosen
