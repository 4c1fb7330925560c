"""SGD on a large shuffled table, with a second core fetching half of the rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.prefetch import prefetch_entry, prefetch_row
from ..runtime.threads import alongside, thread_count
from .descent_kernels import PREFETCH_DISTANCE

BLOCK_CELLS = 500_000  # at a time
PREFETCH_THRESHOLD = 4_000_000  # cells; a smaller table stays in the cache

Train = Callable[[Floats, Floats, Ints, int], None]
"""Takes X, y, an order, and the updates made so far."""


def should_prefetch(X: Floats) -> bool:
    return X.size >= PREFETCH_THRESHOLD and thread_count() > 1


def train_with_prefetch(train: Train, X: Floats, y: Floats, order: Ints, updates: int) -> None:
    """Updates cannot run in parallel, but waiting for memory can, and that is most of the time."""
    block_rows, start = max(BLOCK_CELLS // X.shape[1], 1), 0
    in_order = np.arange(block_rows)
    buffer_X, buffer_y = np.empty((block_rows, X.shape[1])), np.empty(block_rows)
    while (half := min(block_rows, (len(order) - start) // 2)) > 0:
        middle = start + half
        alongside(
            partial(train, X, y, order[start:middle], updates + start),
            partial(fetch, X, y, order[middle : middle + half], buffer_X, buffer_y),
        )
        train(buffer_X, buffer_y, in_order[:half], updates + middle)
        start = middle + half
    if start < len(order):
        train(X, y, order[start:], updates + start)


@kernel(allocates=False)
def fetch(X: Floats, y: Floats, order: Ints, buffer_X: Floats, buffer_y: Floats) -> None:
    for position in range(len(order)):
        if position + PREFETCH_DISTANCE < len(order):
            prefetch_row(X, order[position + PREFETCH_DISTANCE])
            prefetch_entry(y, order[position + PREFETCH_DISTANCE])
        i = order[position]
        for j in range(X.shape[1]):
            buffer_X[position, j] = X[i, j]
        buffer_y[position] = y[i]
