"""SGD on a large shuffled table, with a second core fetching half of the rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.prefetch import prefetch_entry, prefetch_row
from ..runtime.threads import alongside, thread_count
from .descent_kernels import LOOK_AHEAD

FETCHED_CELLS = 500_000  # at a time
WORTH_FETCHING = 4_000_000  # cells; a smaller table stays in the cache

Train = Callable[[Floats, Floats, Ints, int], None]
"""Takes X, y, an order, and the updates made so far. It learns all but the order's last row."""


def worth_fetching(X: Floats) -> bool:
    return X.size >= WORTH_FETCHING and thread_count() > 1


def learn_fetching(train: Train, X: Floats, y: Floats, order: Ints, updates: int) -> None:
    """Updates cannot be shared out, but waiting for memory can, and that is most of the time."""
    share, start = max(FETCHED_CELLS // X.shape[1], 1), 0
    in_line = np.arange(share + 1)
    near_X, near_y = np.zeros((share + 1, X.shape[1])), np.zeros(share + 1)
    while (half := min(share, (len(order) - 1 - start) // 2)) > 0:
        middle = start + half
        alongside(
            partial(train, X, y, order[start : middle + 1], updates + start),
            partial(fetch, X, y, order[middle : middle + half], near_X, near_y),
        )
        train(near_X, near_y, in_line[: half + 1], updates + middle)
        start = middle + half
    train(X, y, order[start:], updates + start)


@kernel(allocates=False)
def fetch(X: Floats, y: Floats, order: Ints, near_X: Floats, near_y: Floats) -> None:
    for position in range(len(order)):
        if position + LOOK_AHEAD < len(order):
            prefetch_row(X, order[position + LOOK_AHEAD])
            prefetch_entry(y, order[position + LOOK_AHEAD])
        i = order[position]
        for j in range(X.shape[1]):
            near_X[position, j] = X[i, j]
        near_y[position] = y[i]
