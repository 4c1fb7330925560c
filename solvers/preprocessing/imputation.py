"""The means that replace missing numbers."""

import numpy as np

from ..common.data import Data, Floats, take_weights
from ..common.errors import InputError
from ..runtime.threads import over_rows


def column_means(data: Data) -> tuple[Floats, bool]:
    """Each column's mean, and whether no cell is missing. One pass settles the usual case."""
    X, block = data.X, max(256, 2_000_000 // data.X.shape[1])
    if data.sample_weight is None and len(X) <= block:
        means: Floats = np.einsum("ij->j", X) / len(X)  # it overflows with no warning
    elif data.sample_weight is None:
        sums = over_rows(lambda start, stop: np.einsum("ij->j", X[start:stop]), len(X), block)
        means = np.einsum("ij->j", sums) / len(X)
    else:
        means = np.einsum("i,ij->j", data.sample_weight / data.sample_weight.sum(), X)
    (incomplete,) = (~np.isfinite(means)).nonzero()
    for index in incomplete:
        present = np.flatnonzero(~np.isnan(X[:, index]))
        cells, weights = X[present, index], take_weights(data.sample_weight, present)
        if np.isinf(cells).any():
            name = data.columns[index].name
            raise InputError(f"The column {name} holds infinity. Replace it or leave it empty.")
        means[index] = _mean(cells, weights) if len(cells) else 0.0
    return means, len(incomplete) == 0


def _mean(cells: Floats, weights: Floats | None) -> float:
    mean = np.sum(cells / len(cells)) if weights is None else cells @ (weights / weights.sum())
    # Rounding must not make a constant column vary, since scaling would magnify the difference.
    return float(np.clip(mean, cells.min(), cells.max()))
