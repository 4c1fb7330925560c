"""Which part of the weights' space a plot shows, so that the paths fill it."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import Floats

from .objective_slice import Landscape, ObjectiveSlice
from .paths import Path

MAX_DISTANCE = 3  # times the start's distance from the optimum: a path beyond it goes off the plot
MAX_NOISY_DISTANCE = 30  # a stochastic path can wander far without diverging
MAX_DIVERGING_POINTS = 8
NEAR = 0.3  # of the start's distance from the optimum
MIN_ZOOM_STEPS = 10


def framed_part(path: Path, landscape: Landscape) -> int:
    """Count the points of a path that the axes should hold: of one that diverges, only a few."""
    distances = np.abs(path.thetas - landscape.centre).max(axis=1)
    radius = max(distances[0], np.abs(landscape.centre).max())
    if landscape.optimum is None:  # the start is the centre, so the first step gives the scale
        radius = 1e3 * max(radius, distances[:2].max())
    is_near = distances <= (MAX_NOISY_DISTANCE if path.is_stochastic else MAX_DISTANCE) * radius
    if is_near.all() or (is_near[-1] and np.isfinite(distances).all()):
        return len(distances)
    return int(np.clip(np.argmin(is_near), 2, MAX_DIVERGING_POINTS))


def whole_frame(slice_: ObjectiveSlice, paths: Sequence[Path]) -> Floats:
    """Return the points that must show: the paths, and some room around the optimum."""
    landscape = slice_.landscape
    parts = [path.thetas[: framed_part(path, landscape), slice_.pair].T for path in paths]
    centre = landscape.centre[slice_.pair, None]
    points = np.hstack([*parts, centre])
    points = points[:, np.isfinite(points).all(axis=0)]
    extent = np.ptp(points, axis=1, keepdims=True)
    # Along a weight that hardly moves, the contours need some length all the same.
    fallback = np.where(centre != 0, np.abs(centre), extent.max() or 1)
    is_still = (extent <= 0.02 * np.abs(centre)) | (extent == 0)
    room = np.where(is_still, fallback, extent / 5)
    return np.hstack([points, centre - room, centre + room])


def close_up(slice_: ObjectiveSlice, paths: Sequence[Path]) -> tuple[float, Floats] | None:
    """Return the step from which to zoom in on the jitter of stochastic paths, and the points.

    There is none unless every path comes near the optimum early, and stays there.
    """
    optimum = slice_.landscape.optimum
    if optimum is None or len(optimum) > 2 or not any(path.is_stochastic for path in paths):
        return None
    centre, whole = optimum[slice_.pair, None], np.ptp(whole_frame(slice_, paths), axis=1)
    parts, from_step = [centre], float(MIN_ZOOM_STEPS)
    for path in paths:
        points = path.thetas[:, slice_.pair].T
        distances = np.linalg.norm((points - centre) / whole[:, None], axis=0)
        if not (is_near := distances < NEAR * distances[0])[-1]:
            return None
        arrival = int(is_near.argmax())
        parts.append(points[:, arrival:])
        from_step = max(from_step, 2 * path.steps[arrival])
    points = np.hstack(parts)
    room = np.ptp(points, axis=1, keepdims=True) / 5
    points = np.hstack([points, centre - room, centre + room])
    return (from_step, points) if (np.ptp(points, axis=1) < 0.6 * whole).all() else None


def has_round_contours(slice_: ObjectiveSlice, frame: Floats) -> bool:
    """Whether the curvature is about the same in every direction, which equal units would show."""
    angles, radius = np.arange(12) * np.pi / 6, np.ptp(frame, axis=1).max() / 4
    x, y = slice_.landscape.centre[slice_.pair]
    around = slice_.values(x + radius * np.cos(angles), y + radius * np.sin(angles))
    rises = around - slice_.values(np.array([x]), np.array([y]))
    return bool(0 < rises.max() < 2 * rises.min())
