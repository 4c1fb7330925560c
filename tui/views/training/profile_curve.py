"""The objective along one weight: which weight, how the others are held, and its landmarks."""

from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.core.capabilities import BatchObjective

from .objective_slice import Landscape

MIN_DEPTH = 0.01  # of the curve's height: a shallower dip is not counted as a minimum
FLATNESS = 0.05  # of the curve's height: a plateau changes by less, and its dips are not named


class Landmark(NamedTuple):
    position: int
    name: str


def along(landscape: Landscape, theta: Floats, index: int, weights: Floats) -> Floats:
    """Evaluate the objective as one entry of θ takes each value."""
    thetas = np.tile(theta, (len(weights), 1))
    thetas[:, index] = weights
    return landscape.values(thetas)


def lowest_along(landscape: Landscape, index: int, weights: Floats) -> Floats:
    """Minimise over the other of two weights for each value of one, on finer and finer grids."""
    other, offsets = 1 - index, np.linspace(-1, 1, 9)
    best, half = np.zeros(len(weights)), 4 * (abs(landscape.centre[other]) or 1.0)
    thetas = np.empty((len(weights), len(offsets), 2))
    thetas[:, :, index] = weights[:, None]
    for _ in range(6):
        thetas[:, :, other] = best[:, None] + half * offsets
        values = landscape.values(thetas.reshape(-1, 2)).reshape(len(weights), -1)
        best, half = best + half * offsets[values.argmin(axis=1)], half / 4
    lowest: Floats = values.min(axis=1)
    return lowest


def has_local_minima(landscape: Landscape, index: int) -> bool:
    """Whether one of two weights has several minima, on the line through the optimum."""
    if len(landscape.centre) != 2 or not isinstance(landscape.objective, BatchObjective):
        return False
    weights = landscape.centre[index] * np.linspace(0, 8, 200)
    return len(_minima(along(landscape, landscape.centre, index, weights))) > 1


def choose_weight(landscape: Landscape, start: Floats, requested: tuple[str, ...]) -> int:
    """Take the requested weight, or one with local minima, or the one that matters most."""
    names = list(landscape.objective.names())
    if requested and requested[0] in names:
        return names.index(requested[0])
    importances = landscape.importances()
    if landscape.optimum is None:
        importances = np.abs(landscape.objective.gradient(start))
    return max(
        range(len(names)),
        key=lambda i: (
            has_local_minima(landscape, i),
            not names[i].endswith("intercept"),
            importances[i],
        ),
    )


def landmarks(values: Floats, lowest: float) -> list[Landmark]:
    """Find the global minimum, the local ones, and the flattest plateau."""
    height = float(values.max() - lowest)
    found = [
        Landmark(i, "global minimum" if values[i] - lowest < 0.02 * height else "local minimum")
        for i in _minima(values, FLATNESS).tolist()
    ]
    # On a plateau the curve is high, and changes by little over a sixth of its length.
    length = len(values) // 6
    windows = np.lib.stride_tricks.sliding_window_view(values, length)
    changes = np.where(windows.min(axis=1) > lowest + height / 2, np.ptp(windows, axis=1), np.inf)
    if changes.min() < FLATNESS * height:
        found.append(Landmark(int(changes.argmin()) + length // 2, "plateau"))
    return found


def _minima(values: Floats, min_depth: float = MIN_DEPTH) -> Ints:
    """Return the inner points that are lowest between two clear rises."""
    inner = 1 + np.flatnonzero((values[1:-1] < values[:-2]) & (values[1:-1] <= values[2:]))

    def rise(side: Floats) -> float:
        end = np.argmax(np.append(side < side[0], True))
        return float(side[:end].max() - side[0])

    depths = np.array([min(rise(values[i:]), rise(values[i::-1])) for i in inner])
    clear: Ints = inner[depths > min_depth * np.ptp(values)]
    return clear
