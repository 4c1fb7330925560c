"""Values on a grid: interpolation to a finer grid, and the edges between regions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats


def resampled(field: Floats, rows: int, columns: int) -> Floats:
    """Interpolate the last two axes bilinearly. Both grids hold the centres of equal cells."""
    finite = np.nan_to_num(np.clip(field, -1e150, 1e150))
    return _interpolate(_interpolate(finite, columns, -1), rows, -2)


def _interpolate(values: Floats, n_wanted: int, axis: int) -> Floats:
    # A matrix product would be shorter, but BLAS's threads stall it while a solver has the cores.
    n_known = values.shape[axis]
    positions = (np.arange(n_wanted) + 0.5) * n_known / n_wanted - 0.5
    below = np.clip(np.floor(positions), 0, max(n_known - 2, 0)).astype(np.int64)
    low = values.take(below, axis)
    result: Floats = values.take(np.minimum(below + 1, n_known - 1), axis)
    result -= low
    result *= (positions - below).reshape(-1, *[1] * (-1 - axis))
    result += low
    return result


def edges(levels: NDArray[Any]) -> NDArray[np.bool_]:
    """Mask the entries that are above one of their four neighbours: a line one entry thick."""
    found = np.zeros(levels.shape, bool)
    found[:, :-1] |= levels[:, :-1] > levels[:, 1:]
    found[:, 1:] |= levels[:, 1:] > levels[:, :-1]
    found[:-1] |= levels[:-1] > levels[1:]
    found[1:] |= levels[1:] > levels[:-1]
    return found
