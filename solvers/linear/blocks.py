"""Passes over many rows, in blocks that stay in the cache and run in parallel."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..runtime.threads import in_parallel

Result = TypeVar("Result")

BLOCK_CELLS = 200_000
MIN_BLOCK_ROWS = 2048


def blocks(n_samples: int, n_features: int) -> list[slice]:
    size = max(MIN_BLOCK_ROWS, BLOCK_CELLS // n_features)
    return [slice(start, start + size) for start in range(0, n_samples, size)]


def each_block(work: Callable[[slice], Result], n_samples: int, n_features: int) -> list[Result]:
    """The result for each block, in order. Overflow is left for the caller to find in them."""
    ignoring_errors, parts = np.errstate(all="ignore")(work), blocks(n_samples, n_features)
    if len(parts) == 1:
        return [ignoring_errors(parts[0])]
    return in_parallel(ignoring_errors, parts)
