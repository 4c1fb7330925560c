"""Lines as Braille dots, by plotext. No other module may import it.

Its kernel aborts the process on NaN, on infinity and on points far outside the limits, so every
line is clipped here first.
"""

from collections.abc import Iterator
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats

DOTS_ACROSS, DOTS_DOWN = 2, 4
"""The dots in a cell."""
BRAILLE = 0x2800
BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint8)

Cells = NDArray[np.uint8]
Path = tuple[tuple[int, ...], tuple[int, ...]]

_MAX_COORDINATE = 1e6
_FIGURE_LOCK = Lock()  # plotext has one global figure, and a dropped frame may still be drawing


def stroke(x: Floats, y: Floats, columns: int, rows: int) -> Cells:
    """Return the dots of a line through points given as fractions. NaN breaks the line."""
    paths = tuple(_simplified(piece, columns, rows) for piece in _clip_to_unit_square(x, y))
    return _plotted(paths, columns, rows) if paths else np.zeros((rows, columns), np.uint8)


def load_plotext() -> Any:
    """Import plotext, which takes a tenth of a second and is not needed until a line is drawn."""
    import plotext

    return plotext


def packed(dots: NDArray[np.bool_]) -> Cells:
    """Pack a mask of dots, top row first, into a Braille pattern for each cell."""
    blocks = dots.reshape(len(dots) // DOTS_DOWN, DOTS_DOWN, -1, DOTS_ACROSS)
    cells: Cells = (blocks * BITS[:, None, :]).sum(axis=(1, 3), dtype=np.uint8)
    return cells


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


def _simplified(piece: Floats, columns: int, rows: int) -> Path:
    """Convert to dots and drop redundant points, since plotext's time grows with them."""
    x, y = to_dots(piece[:, 0], columns, DOTS_ACROSS), to_dots(piece[:, 1], rows, DOTS_DOWN)
    starts = np.append(0, np.flatnonzero(np.diff(x)) + 1)
    if len(x) > 3 * len(starts):  # many to a column of dots: keep each column's extremes
        ends = np.append(starts[1:], len(x)) - 1
        extremes = (
            y[starts],
            np.minimum.reduceat(y, starts),
            np.maximum.reduceat(y, starts),
            y[ends],
        )
        x, y = np.repeat(x[starts], 4), np.column_stack(extremes).ravel()
    moved = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))
    x, y = x[moved], y[moved]
    turns = np.ones(len(x), bool)
    turns[1:-1] = (np.diff(x, 2) != 0) | (np.diff(y, 2) != 0)
    return tuple(x[turns].tolist()), tuple(y[turns].tolist())


def to_dots(fractions: Floats, cells: int, dots: int = 1) -> NDArray[np.int64]:
    """Convert fractions to dots. 0 and 1 are the centres of the first and the last cell."""
    return np.floor((fractions * (cells - 1) + 0.5) * dots).astype(np.int64)


@lru_cache(maxsize=64)
def _plotted(paths: tuple[Path, ...], columns: int, rows: int) -> Cells:
    plotext = load_plotext()
    with _FIGURE_LOCK:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(columns, rows)
        figure.axes(False)
        for name, dots in (("x", columns * DOTS_ACROSS), ("y", rows * DOTS_DOWN)):
            figure.ruler(name).lim(-0.5, dots - 0.5).alignment(lim="edge").ticks([])
        for x, y in paths:
            figure.draw(figure.signal(list(x), list(y), marker="braille").lines())
        text = figure.build().string(colorless=True).replace("\n", "")
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(rows, columns)
    return np.where(codes >= BRAILLE, codes - BRAILLE, 0).astype(np.uint8)
