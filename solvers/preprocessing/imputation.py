"""Whether numbers are missing, and the means that replace them."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..common.data import Data, Floats
from ..common.errors import InputError
from ..runtime.threads import balanced_block, over_rows

BLOCK_CELLS, MIN_BLOCK_ROWS = 1_000_000, 32


def is_surely_finite(X: Floats) -> bool:
    """Test a matrix in one quick pass. It also fails if a sum of its cells overflows."""
    return all(map(math.isfinite, _of_blocks(partial(np.einsum, "ij->"), X)))


def _of_blocks(total: Callable[[Floats], Any], X: Floats) -> list[Any]:
    if X.size <= BLOCK_CELLS:
        return [total(X)]
    block = balanced_block(len(X), max(MIN_BLOCK_ROWS, BLOCK_CELLS // X.shape[1]))
    return over_rows(lambda start, stop: total(X[start:stop]), len(X), block)


def column_means(data: Data) -> tuple[Floats, bool]:
    """Each column's mean, and whether no cell is missing. One pass settles the usual case."""
    X = data.X
    if data.sample_weight is None:
        sums = _of_blocks(partial(np.einsum, "ij->j"), X)  # it overflows with no warning
        means: Floats = (sums[0] if len(sums) == 1 else np.einsum("ij->j", sums)) / len(X)
    else:
        means = np.einsum("i,ij->j", data.sample_weight / data.sample_weight.sum(), X)
    (incomplete,) = (~np.isfinite(means)).nonzero()
    for index in incomplete:
        cells = X[:, index].copy()
        present = ~np.isnan(cells)
        weights = None if data.sample_weight is None else data.sample_weight[present]
        means[index] = _mean(cells[present], weights, data.columns[index].name)
    return means, len(incomplete) == 0


def _mean(cells: Floats, weights: Floats | None, name: str) -> float:
    if not len(cells):
        return 0.0
    low, high = cells.min(), cells.max()
    if low == -np.inf or high == np.inf:
        raise InputError(f"The column {name} holds infinity. Replace it or leave it empty.")
    mean = (cells / len(cells)).sum() if weights is None else cells @ (weights / weights.sum())
    # Rounding must not make a constant column vary, since scaling would magnify the difference.
    return float(min(max(mean, low), high))
