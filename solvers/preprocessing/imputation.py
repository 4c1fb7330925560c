"""The means that replace missing numbers."""

import numpy as np

from ..common.data import Data, Floats
from ..common.errors import InputError
from ..runtime.threads import balanced_block, over_rows

BLOCK_CELLS = 1_000_000


def column_means(data: Data) -> tuple[Floats, bool]:
    """Each column's mean, and whether no cell is missing. One pass settles the usual case."""
    X, block = data.X, balanced_block(len(data), max(256, BLOCK_CELLS // data.X.shape[1]))
    if data.sample_weight is None and len(X) <= block:
        means: Floats = np.einsum("ij->j", X) / len(X)  # it overflows with no warning
    elif data.sample_weight is None:
        sums = over_rows(lambda start, stop: np.einsum("ij->j", X[start:stop]), len(X), block)
        means = np.einsum("ij->j", sums) / len(X)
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
