"""A chart's marks as cells: shading, then contours, bars, lines, markers and labels on top.

plotext draws each group of bars or lines as a layer, so that one that did not change is reused.
"""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from fitscope.solvers.common.data import Ints

from . import signals
from .braille import DOTS_ACROSS, DOTS_DOWN, packed
from .canvas import Canvas
from .content import Row, TerminalStyle
from .grids import edges, resampled
from .marks import (
    Bars,
    Boundaries,
    ChartDescription,
    Contours,
    Label,
    Line,
    Points,
    Segments,
    Shading,
)
from .plotext_guard import MAX_STYLES, Signal, plot
from .points import point_cells
from .segments import segment_cells

Kind = TypeVar("Kind")


def draw_area(chart: ChartDescription, terminal: TerminalStyle) -> list[Row]:
    """Draw a chart's marks, without its axes or legend."""
    area = _Area(chart, terminal.ascii)
    with np.errstate(all="ignore"):
        area.draw()
    return area.canvas.to_rows()


class _Area:
    def __init__(self, chart: ChartDescription, ascii: bool) -> None:
        self.chart, self.ascii = chart, ascii
        self.canvas = Canvas(*chart.cells, ascii=ascii)
        self.dot_shape = chart.cells[1] * DOTS_DOWN, chart.cells[0] * DOTS_ACROSS
        self._on_boundary = np.zeros(chart.cells[::-1], bool)
        self._styles: dict[str, int] = {}

    def draw(self) -> None:
        chart, lines, points = self.chart, self._marks(Line), self._marks(Points)
        for shading in self._marks(Shading):
            self.canvas.shade(shading.levels, shading.shades)
        self._lines([line for line in lines if line.behind and not line.ruled])
        for mark in chart.marks:
            if isinstance(mark, Contours | Boundaries):
                self._contours(mark)
            elif isinstance(mark, Segments):
                cells = segment_cells(chart, mark, ascii=self.ascii)
                self.canvas.draw(cells, self.canvas.style_index(mark.style))
        self._layer(
            signal
            for bars in self._marks(Bars)
            for signal in signals.bar_signals(
                chart, bars, self._number(bars.style), ascii=self.ascii
            )
        )
        if ruled := [(line, self._number(line.style)) for line in lines if line.ruled]:
            self._layer(signals.rule_signals(chart, ruled, ascii=self.ascii))
        self._lines([line for line in lines if not (line.behind or line.ruled)])
        self._points([mark for mark in points if not mark.marker], merge=True)
        self._points([mark for mark in points if mark.marker])
        for contours in self._marks(Contours):
            self._label_contours(contours)
        for label in self._marks(Label):
            self._label(label)

    def _marks(self, kind: type[Kind]) -> list[Kind]:
        return [mark for mark in self.chart.marks if isinstance(mark, kind)]

    def _number(self, style: str) -> int:
        """Number the styles from 1, apart from the shades, which change from frame to frame."""
        return min(self._styles.setdefault(style, len(self._styles) + 1), MAX_STYLES - 1)

    def _layer(self, drawn: Iterable[Signal], shared: Ints | None = None) -> None:
        """Have plotext draw signals. `shared` gives some cells another style's number."""
        if drawn := tuple(drawn):
            characters, numbers = plot(drawn, *self.chart.cells)
            numbers = numbers if shared is None else np.where(shared > 0, shared, numbers)
            styles = np.array([0, *map(self.canvas.style_index, self._styles)])
            self.canvas.draw(characters, styles[numbers])

    def _points(self, marks: list[Points], *, merge: bool = False) -> None:
        if marks:
            styles = [self.canvas.style_index(mark.style) for mark in marks]
            self.canvas.draw(*point_cells(self.chart, marks, styles), merge=merge)

    def _lines(self, lines: list[Line]) -> None:
        pieces = [signals.pieces_of(self.chart, line) for line in lines]
        drawn = [
            signal
            for line, parts in zip(lines, pieces, strict=True)
            for signal in signals.line_signals(parts, line, self._number(line.style))
        ]
        self._layer(drawn, self._shared_cells(lines, pieces))

    def _shared_cells(self, lines: list[Line], pieces: list[list[Ints]]) -> Ints | None:
        """Deal out the cells that the legend's lines share, so that coinciding ones all show."""
        named = {entry.style for entry in self.chart.legend}
        styles = [s for s in dict.fromkeys(line.style for line in lines) if s in named]
        if len(styles) < 2:
            return None
        passes = np.zeros((len(styles), *self.chart.cells[::-1]), np.int64)
        for line, parts in zip(lines, pieces, strict=True):
            if parts and line.style in named:
                columns, rows = signals.cells_of(parts).T
                passes[styles.index(line.style), -1 - rows, columns] = 1
        count = passes.sum(axis=0)
        rows, columns = np.indices(count.shape)
        turn = (columns // 2 + rows) % np.maximum(count, 1)
        numbers = np.array([self._number(style) for style in styles])
        return np.where(count > 1, numbers[(passes.cumsum(axis=0) > turn).argmax(axis=0)], 0)

    def _contours(self, mark: Contours | Boundaries) -> None:
        if isinstance(mark, Contours):
            dots = edges(np.digitize(resampled(mark.field, *self.dot_shape), sorted(mark.levels)))
        else:
            dots = edges(resampled(mark.fields, *self.dot_shape).argmax(axis=0))
        if mark.dashed:
            dots &= np.indices(dots.shape).sum(axis=0) % 2 == 0
        characters = packed(dots)
        if isinstance(mark, Boundaries):  # one that coincides with an earlier one leaves it gaps
            rows, columns = np.indices(characters.shape)
            characters[self._on_boundary & ((columns // 2 + rows) % 3 == 0)] = 0
            self._on_boundary |= characters > 0
        self.canvas.draw(characters, self.canvas.style_index(mark.style))

    def _label_contours(self, contours: Contours) -> None:
        """Write each label on its line, clear of markers, and by turns high and low."""
        field = resampled(contours.field, *self.dot_shape) if contours.labels else contours.field
        for index, (level, text) in enumerate(zip(contours.levels, contours.labels, strict=False)):
            rows, columns = np.nonzero(packed(edges(field > level)))
            starts = np.clip(columns - len(text) // 2, 0, max(self.canvas.columns - len(text), 0))
            if text and len(rows):
                crowding = _taken_near(self.canvas.taken, rows, starts, len(text))
                wanted_row = self.canvas.rows * (0.1, 0.9)[index % 2]
                best = int(np.argmin(crowding + np.abs(rows - wanted_row) / self.canvas.rows))
                self.canvas.write(int(starts[best]), int(rows[best]), text, contours.style)

    def _label(self, label: Label) -> None:
        """Write a label, moved sideways if it would not fit."""
        for x, y in signals.visible_dots(self.chart, label.x, label.y).tolist():
            for offset, text in enumerate(label.lines):
                size = cell_len(text)
                shift = {"left": 0, "centre": size // 2, "right": size - 1}[label.align]
                column = max(0, min(x // DOTS_ACROSS - shift, self.canvas.columns - size))
                row = self.canvas.rows - 1 - y // DOTS_DOWN + offset
                self.canvas.write(column, row, text, label.style)


def _taken_near(taken: NDArray[np.bool_], rows: Ints, starts: Ints, length: int) -> Ints:
    """Count the taken cells that text from each start would cover or touch."""
    totals = np.pad(taken, ((0, 0), (2, length + 1))).cumsum(axis=1)
    counts: Ints = totals[rows, starts + length + 2] - totals[rows, starts]
    return counts
