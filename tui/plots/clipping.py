"""Lines cut down to what can be seen: clipped to the plot, thinned to its dots, or dashed."""

from collections.abc import Iterator

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

_MAX_COORDINATE = 1e9
DASH, GAP = 4, 2  # in dots


def visible_pieces(x: Floats, y: Floats, width: int, height: int) -> Iterator[Ints]:
    """Yield the pieces of a line that lie on a grid of dots, each as rows of (x, y)."""
    size = np.array([width - 1, height - 1])
    for piece in _clip_to_unit_square((x + 0.5) / width, (y + 0.5) / height):
        yield _simplified(np.clip(piece * (size + 1), 0, size).astype(np.int64))


def dots_along(piece: Ints) -> Ints:
    """Return every dot that a line passes through, in order."""
    distances = np.append(0, np.abs(np.diff(piece, axis=0)).max(axis=1, initial=0).cumsum())
    steps = np.arange(distances[-1] + 1)
    dots = [np.interp(steps, distances, piece[:, axis]) for axis in (0, 1)]
    return np.column_stack(dots).round().astype(np.int64)


def dashes(piece: Ints) -> Ints:
    """Return the dots of a dashed line."""
    dots = dots_along(piece)
    return dots[np.arange(len(dots)) % (DASH + GAP) < DASH]


def _clip_to_unit_square(x: Floats, y: Floats) -> Iterator[Floats]:
    """Yield the pieces of the line in the unit square (Liang-Barsky clipping)."""
    points = np.clip(np.column_stack([x, y]), -_MAX_COORDINATE, _MAX_COORDINATE)
    if len(points) == 1:
        points = np.repeat(points, 2, axis=0)
    start, delta = points[:-1], np.diff(points, axis=0)
    with np.errstate(all="ignore"):
        to_low, to_high = (-1e-9 - start) / delta, (1 + 1e-9 - start) / delta
    enter = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)
    leave = np.minimum(np.maximum(to_low, to_high).min(axis=1), 1)
    visible = np.flatnonzero(enter <= leave)
    breaks = np.flatnonzero((np.diff(visible) > 1) | (leave[visible[:-1]] < 1)) + 1
    for piece in np.split(visible, breaks) if len(visible) else ():
        first = start[piece[0]] + enter[piece[0]] * delta[piece[0]]
        yield np.clip(np.vstack([first, start[piece] + leave[piece, None] * delta[piece]]), 0, 1)


def _simplified(piece: Ints) -> Ints:
    """Drop the points that change no dot, since plotext's time grows with them."""
    if len(piece) <= 2:
        return piece
    x, y = piece.T
    starts = np.append(0, np.flatnonzero(np.diff(x)) + 1)
    if len(x) > 3 * len(starts):  # many to a column of dots: keep each column's extremes
        ends = np.append(starts[1:], len(x)) - 1
        lowest, highest = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
        x = np.repeat(x[starts], 4)
        y = np.column_stack([y[starts], lowest, highest, y[ends]]).ravel()
    moved = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))
    x, y = x[moved], y[moved]
    turns = np.ones(len(x), bool)
    turns[1:-1] = (np.diff(x, 2) != 0) | (np.diff(y, 2) != 0)
    return np.column_stack([x[turns], y[turns]])
