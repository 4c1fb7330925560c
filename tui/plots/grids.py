"""Values on a grid: interpolation to a finer grid, and the edges between regions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats


def resampled(field: Floats, rows: int, columns: int) -> Floats:
    """Interpolate the last two axes bilinearly. Both grids hold the centres of equal cells."""
    finite = np.nan_to_num(np.clip(field, -1e150, 1e150))
    return (
        _interpolation_matrix(finite.shape[-2], rows)
        @ finite
        @ _interpolation_matrix(finite.shape[-1], columns).T
    )


def _interpolation_matrix(n_known: int, n_wanted: int) -> Floats:
    positions = (np.arange(n_wanted) + 0.5) * n_known / n_wanted - 0.5
    below = np.clip(np.floor(positions), 0, max(n_known - 2, 0)).astype(np.int64)
    weights = np.zeros((n_wanted, n_known))
    weights[np.arange(n_wanted), below] = 1 - (positions - below)
    weights[np.arange(n_wanted), np.minimum(below + 1, n_known - 1)] += positions - below
    return weights


def edges(levels: NDArray[Any]) -> NDArray[np.bool_]:
    """Mask the entries that differ from the one to their right or the one below."""
    found = np.zeros(levels.shape, bool)
    found[:, :-1] = levels[:, 1:] != levels[:, :-1]
    found[:-1] |= levels[1:] != levels[:-1]
    return found
