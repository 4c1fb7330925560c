"""A chart's lines and bars as signals for plotext, in dots that lie on the plot."""

from collections.abc import Iterator

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from .braille import DOTS_ACROSS, DOTS_DOWN
from .clipping import dashes, dots_along, visible_pieces
from .marks import Bars, ChartDescription, Line
from .plotext_guard import Signal

_DOTS = np.array([DOTS_ACROSS, DOTS_DOWN])
_RULES = " ───│┘└┴│┐┌┬│┤├┼"  # by a cell's arms: left 1, right 2, up 4 and down 8
_ASCII_RULES = " ---|+++|+++|+++"


def in_dots(chart: ChartDescription, x: Floats | float, y: Floats | float) -> Floats:
    """Return rows of (x, y) in dots from the lower left, with whole numbers at their centres."""
    fractions = np.column_stack(np.broadcast_arrays(chart.x.fraction(x), chart.y.fraction(y)))
    dots: Floats = (fractions * (np.array(chart.cells) - 1) + 0.5) * _DOTS - 0.5
    return dots


def visible_dots(chart: ChartDescription, x: Floats | float, y: Floats | float) -> Ints:
    """Return the dot of each point that lies on the plot."""
    dots = np.floor(in_dots(chart, x, y) + 0.5 + 1e-9)
    inside = ((dots >= 0) & (dots < _DOTS * chart.cells)).all(axis=1)
    return np.asarray(dots[inside], np.int64)


def pieces_of(chart: ChartDescription, line: Line) -> list[Ints]:
    """Return the parts of a line that lie on the plot."""
    x, y = in_dots(chart, line.x, line.y).T
    return list(visible_pieces(x, y, *(_DOTS * chart.cells).tolist()))


def line_signals(pieces: list[Ints], line: Line, style: int) -> Iterator[Signal]:
    if pieces and line.dashed:
        yield _scatter(np.vstack([dashes(piece) for piece in pieces]), "braille", style)
    elif pieces:
        x, y = map(tuple, np.vstack(pieces).T.tolist())
        breaks = np.cumsum([len(piece) for piece in pieces[:-1]], dtype=np.int64)
        yield Signal("line", x, y, "braille", style, tuple(breaks.tolist()))


def rule_signals(
    chart: ChartDescription, lines: list[tuple[Line, int]], *, ascii: bool
) -> Iterator[Signal]:
    """Draw horizontal and vertical lines as box-drawing characters, joined where they meet."""
    arms, styles = np.zeros(chart.cells, np.int64), np.zeros(chart.cells, np.int64)
    for line, style in lines:
        for piece in pieces_of(chart, line):
            cells = dots_along(piece // _DOTS)
            styles[*cells.T] = style
            for start, end in ((cells[:-1], cells[1:]), (cells[1:], cells[:-1])):
                dx, dy = (end - start).T
                np.bitwise_or.at(
                    arms, tuple(start.T), np.select([dx < 0, dx > 0, dy > 0], [1, 2, 4], 8)
                )
    for code in np.unique((styles * 16 + arms)[arms > 0]).tolist():
        character = (_ASCII_RULES if ascii else _RULES)[code % 16]
        yield _scatter(np.argwhere(styles * 16 + arms == code) * _DOTS, character, code // 16)


def bar_signals(
    chart: ChartDescription, bars: Bars, style: int, *, ascii: bool
) -> Iterator[Signal]:
    """Draw bars in quarter-blocks. Bars that touch do not overlap, and none is too thin to see."""
    size, block = _DOTS * chart.cells, np.array([1, 2])
    edges = np.sort(in_dots(chart, bars.x.ravel(), bars.y.ravel()).reshape(-1, 2, 2) + 0.5, axis=1)
    low, high = edges[:, 0], edges[:, 1]
    shown = ((low < high) & (high > 0) & (low < size)).all(axis=1)
    low, high = (np.floor(np.clip(e[shown], 0, size) / block + 0.5) * block for e in (low, high))
    low = np.minimum(low, size - block)
    corners = np.stack([low, np.maximum(high - 1, low)], axis=1).astype(np.int64)
    if len(corners):
        x, y = map(tuple, corners.reshape(-1, 2).T.tolist())
        yield Signal("bars", x, y, "#" if ascii else "hd", style)


def cells_of(pieces: list[Ints]) -> Ints:
    """Return the (column, row from the bottom) of the cells that a line passes through."""
    return np.vstack([dots_along(piece) // _DOTS for piece in pieces])


def _scatter(dots: Ints, marker: str, style: int) -> Signal:
    x, y = np.divmod(np.unique(dots[:, 0] << 20 | dots[:, 1]), 1 << 20)
    return Signal("points", tuple(x.tolist()), tuple(y.tolist()), marker, style)
