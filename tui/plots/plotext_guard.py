"""Frames, axes, lines and bars, drawn by plotext. No other module may import it.

Its kernel aborts the process on NaN, on infinity and on points far outside the limits. So it gets
only whole numbers of dots, and each one is checked here against the size of the plot.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any, Literal, NamedTuple

import numpy as np

from fitscope.solvers.common.data import Ints

from .braille import BRAILLE, DOTS_ACROSS, DOTS_DOWN

MAX_STYLES = 256
"""plotext is given a style's number as its colour, which is then read back from its output."""

_FIGURE_LOCK = Lock()  # plotext has one global figure, and a dropped frame may still be drawing
_COLOUR_CODE = re.compile(r"\x1b\[(?:38;5;(\d+)|[\d;]*)m")


class Signal(NamedTuple):
    """Something to draw, at dots counted from the lower left corner."""

    kind: Literal["points", "line", "bars"]
    x: tuple[int, ...]
    y: tuple[int, ...]
    """For bars, each pair is the two corners of one."""
    marker: str
    """A character, or plotext's "braille" or "hd"."""
    style: int
    breaks: tuple[int, ...] = ()
    """The points of a line that are not joined to the one before."""


class Layer(NamedTuple):
    """The character code, or 0, and the style's number of each cell."""

    characters: Ints
    styles: Ints


def load_plotext() -> Any:
    """Import plotext, which takes a tenth of a second and is not needed until a plot is drawn."""
    import plotext

    return plotext


@lru_cache(maxsize=64)
def plot(signals: tuple[Signal, ...], columns: int, rows: int) -> Layer:
    """Draw signals in order. Braille dots that share a cell are merged."""
    width, height = columns * DOTS_ACROSS, rows * DOTS_DOWN
    for signal in signals:
        for dots, size in ((signal.x, width), (signal.y, height)):
            if not (dots and all(0 <= dot < size for dot in dots)):
                raise ValueError("A signal must be clipped to the plot before plotext draws it.")
    plotext = load_plotext()
    with _new_figure(columns, rows) as figure:
        figure.axes(False)
        for name, size in (("x", width), ("y", height)):
            figure.ruler(name).lim(-0.5, size - 0.5).alignment(lim="edge").ticks([])
        for kind, x, y, character, style, breaks in signals:
            marker = plotext.marker(character, plotext.pixel(style))
            if kind == "bars":
                for at in range(0, len(x), 2):
                    figure.draw(figure.rectangle(x[at : at + 2], y[at : at + 2], marker))
                continue
            drawn = figure.signal(list(x), list(y), marker=marker)
            if kind == "line":
                drawn.lines()
                for index in breaks:
                    drawn.line(index, False)
            figure.draw(drawn)
        return _read_cells(figure.build().string(), columns, rows)


@lru_cache(maxsize=32)
def frame(
    columns: int,
    rows: int,
    x_ticks: tuple[tuple[int, str], ...],
    y_ticks: tuple[tuple[int, str], ...],
) -> tuple[str, ...]:
    """Draw the left and lower axes around an empty area, with ticks at these cells.

    Each axis needs a tick, and the labels of the y axis must be equally wide.
    """
    with _new_figure(len(y_ticks[0][1]) + 1 + columns, rows + 2) as figure:
        figure.axes(False, side=1)
        for name, cells, ticks in (("x", columns, x_ticks), ("y", rows, y_ticks)):
            positions, labels = map(list, zip(*ticks, strict=True))
            ruler = figure.ruler(name).lim(-0.5, cells - 0.5).alignment(lim="edge")
            ruler.ticks(np.clip(positions, 0, cells - 1).tolist(), labels)
        return tuple(figure.build().string(colorless=True).split("\n")[: rows + 2])


@contextmanager
def _new_figure(width: int, height: int) -> Iterator[Any]:
    plotext = load_plotext()
    with _FIGURE_LOCK:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(width, height)
        figure.theme("colorless")
        yield figure


def _read_cells(output: str, columns: int, rows: int) -> Layer:
    first, *parts = _COLOUR_CODE.split(output.replace("\n", ""))
    texts, colours = [first, *parts[1::2]], [0, *(int(colour or 0) for colour in parts[::2])]
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    codes[(codes == ord(" ")) | (codes == BRAILLE)] = 0
    styles = np.repeat(colours, [len(text) for text in texts])
    return Layer(codes.reshape(rows, columns), styles.reshape(rows, columns))
