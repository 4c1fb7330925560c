"""Passes over many rows, in blocks that stay in the cache and share the cores."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..runtime.threads import in_parallel, single_threaded_blas

Result = TypeVar("Result")

BLOCK_CELLS = 200_000
FEWEST_BLOCK_ROWS = 2048


def blocks(rows: int, columns: int) -> list[slice]:
    size = max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // columns)
    return [slice(start, start + size) for start in range(0, rows, size)]


def each_block(work: Callable[[slice], Result], rows: int, columns: int) -> list[Result]:
    """The result for each block, in order. Overflow is left for the caller to find in them."""
    quietly, parts = np.errstate(all="ignore")(work), blocks(rows, columns)
    if len(parts) == 1:
        return [quietly(parts[0])]
    with single_threaded_blas:
        return in_parallel(quietly, parts)
