"""Directions among a network's weights, chosen from a path that has a row for each θ."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats

Array = NDArray[Any]
MIN_SHARE = 1e-6  # of the variance: a direction with less is rounding error
BLOCK = 500_000  # weights


class Direction(NamedTuple):
    vector: Array
    """Its length is 1."""
    name: str
    share: float | None
    """The fraction of the path's variance that lies along it; None if the path is one point."""


def principal_directions(path: Array, downhill: Callable[[], Floats]) -> list[Direction]:
    """Find the two directions of most variance (Li and others, 2018).

    The path starts at the lower left. If it spans too few, the rest are downhill or random.
    """
    blocks = [path[:, i : i + BLOCK] for i in range(0, path.shape[1], BLOCK)]
    gram = sum(centred @ centred.T for centred in map(_centred, blocks))
    variances, mixtures = np.linalg.eigh(np.nan_to_num(gram))
    total, found = float(variances.sum()), list[Direction]()
    for variance, mixture in list(zip(variances, mixtures.T, strict=True))[:-3:-1]:
        if variance > MIN_SHARE * total > 0:
            vector = np.concatenate([mixture @ _centred(block) for block in blocks])
            vector /= np.linalg.norm(vector) * (-1 if mixture[0] > 0 else 1)
            found.append(Direction(vector, f"direction {len(found) + 1}", variance / total))
    return _completed(found, 2, path.shape[1], downhill)


def along_line(path: Array, downhill: Callable[[], Floats]) -> Direction:
    """Return the direction from the path's start to its end, or downhill if they are the same."""
    vector = path[-1].astype(np.float64) - path[0]
    if not 0 < (length := np.linalg.norm(vector)) < np.inf:
        return _completed([], 1, len(vector), downhill)[0]
    return Direction(vector / length, "", None)


def along_weight(path: Array, index: int, name: str) -> Direction:
    vector, variances = np.zeros(path.shape[1], np.float32), path.var(axis=0)
    vector[index] = 1
    total = float(variances.sum())
    return Direction(vector, name, variances[index] / total if 0 < total < np.inf else None)


def _centred(block: Array) -> Floats:
    centred: Floats = block - block.mean(axis=0, dtype=np.float64)
    return centred


def _completed(
    found: list[Direction], count: int, size: int, downhill: Callable[[], Floats]
) -> list[Direction]:
    share, random = 0.0 if found else None, np.random.default_rng(0)
    spares: list[tuple[str, Callable[[], Floats]]] = [("downhill", downhill)]
    spares += [("a random direction", lambda: random.standard_normal(size))] * 2
    for name, make in spares:
        if len(found) < count:
            vector = make()
            whole = np.linalg.norm(vector)
            vector = vector - sum((vector @ each.vector) * each.vector for each in found)
            if 1e-3 * whole < (length := np.linalg.norm(vector)) < np.inf:
                found.append(Direction(vector / length, name, share))
    return found
