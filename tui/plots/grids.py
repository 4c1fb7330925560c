"""Values on a grid: finer grids from coarse ones, and the lines between their regions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats


def resampled(field: Floats, rows: int, columns: int) -> Floats:
    """Bilinear, over the last two axes. Both grids hold the centres of equal parts of one area."""
    tame = np.nan_to_num(np.clip(field, -1e150, 1e150))
    return _blend(tame.shape[-2], rows) @ tame @ _blend(tame.shape[-1], columns).T


def _blend(have: int, want: int) -> Floats:
    places = (np.arange(want) + 0.5) * have / want - 0.5
    below = np.clip(np.floor(places), 0, max(have - 2, 0)).astype(np.int64)
    weights = np.zeros((want, have))
    weights[np.arange(want), below] = 1 - (places - below)
    weights[np.arange(want), np.minimum(below + 1, have - 1)] += places - below
    return weights


def edges(levels: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a level differs from the one to its right, or the one below."""
    found = np.zeros(levels.shape, bool)
    found[:, :-1] = levels[:, 1:] != levels[:, :-1]
    found[:-1] |= levels[1:] != levels[:-1]
    return found
