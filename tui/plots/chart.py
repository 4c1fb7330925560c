"""A plot with round ticks, named axes and a legend. It accepts any numbers at any size."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len

from fitscope.solvers.common.data import Floats, Ints

from .axis import Axis
from .braille import DOTS_ACROSS, DOTS_DOWN, packed, stroke, to_dots
from .canvas import Canvas
from .content import PaneContent, PlotRegion, Row, Span, TerminalStyle
from .palette import Shade, palette
from .text import crop, justify, width_of
from .text_layout import TextLayout

KEY_WIDTH = 5  # what a legend's entry takes besides its label
MIN_HEIGHT_FOR_AXIS_NAME = 24  # from this height, the x axis's name has a row of its own


class Chart:
    """A plot that is drawn back to front: shading, then dots and lines, then points.

    The legend takes further rows if it needs them to show the `named` entries.
    """

    def __init__(
        self,
        terminal: TerminalStyle,
        width: int,
        height: int,
        x: Axis,
        y: Axis,
        named: Sequence[str] = (),
    ) -> None:
        self.x, self.y, self.palette = x, y, palette(terminal)
        self._layout, self._height = TextLayout(terminal, max(width, 0)), max(height, 0)
        self._top = min(self._legend_rows(named), max(1, height // 5))
        self.rows = max(2, height - 2 - self._top - (height >= MIN_HEIGHT_FOR_AXIS_NAME))
        max_count = self.rows if y.labels else max(3, min(self.rows // 2, self.rows // 4 + 2))
        self._y_ticks = {
            self._row(fraction): self._layout.truncate(label, max(6, width // 4))
            for fraction, label in y.ticks(max_count)
        }
        self._left = 1 + max([4, *map(cell_len, self._y_ticks.values())])
        self.columns = max(2, width - self._left)
        self._canvas = Canvas(self.columns, self.rows, ascii=terminal.ascii)
        self._legend: dict[str, Span] = {}

    def grid(self, rows: int, columns: int) -> tuple[Floats, Floats]:
        """Return x and y at the centres of so many equal parts of the area, top row first."""

        def fractions(parts: int, cells: int) -> Floats:
            return ((np.arange(parts) + 0.5) * cells / parts - 0.5) / (cells - 1)

        return self.x.value(fractions(columns, self.columns)), self.y.value(
            1 - fractions(rows, self.rows)
        )

    @property
    def dot_shape(self) -> tuple[int, int]:
        return self.rows * DOTS_DOWN, self.columns * DOTS_ACROSS

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """Fill each cell with the shade that its entry of `levels` indexes."""
        self._canvas.shade(levels, shades)

    def dots(self, mask: NDArray[np.bool_], style: str, label: str = "") -> None:
        """Draw the dots that are set in a mask of `dot_shape`."""
        self._canvas.dots(packed(mask), style)
        self.add_legend(self.palette.line_sample(), style, label)

    def line(
        self, x: ArrayLike, y: ArrayLike, style: str, label: str = "", *, dashed: bool = False
    ) -> None:
        """Draw a line, which NaN breaks. A line beneath a dashed one shows through its gaps."""
        cells = stroke(self.x.fraction(x), self.y.fraction(y), self.columns, self.rows)
        (self._canvas.dashes if dashed else self._canvas.dots)(cells, style)
        self.add_legend(self.palette.line_sample(dashed=dashed), style, label)

    def points(self, x: ArrayLike, y: ArrayLike, marker: str, style: str, label: str = "") -> None:
        """Draw a marker at each point that lies on the plot."""
        self._canvas.put(*self._cells(x, y), marker, style)
        self.add_legend(marker, style, label)

    def majority(self, x: Floats, y: Floats, groups: Ints) -> NDArray[np.bool_]:
        """Mask the points of the most frequent group in their cell, so that none is favoured."""
        across, up = (
            np.nan_to_num(np.clip(s, -1, 2)) for s in (self.x.fraction(x), self.y.fraction(y))
        )
        cells = to_dots(across, self.columns) * 4 * self.rows + to_dots(up, self.rows)
        pairs = list(zip(cells.tolist(), groups.tolist(), strict=True))
        most_frequent = dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
        return np.array([most_frequent[cell] == group for cell, group in pairs], bool)

    def text(self, x: float, y: float, text: str, style: str, *, centred: bool = False) -> None:
        """Write a short note that starts at a point, moved left if it would not fit."""
        letters = [
            c if cell_len(c) == 1 else "?" for c in self._layout.truncate(text, self.columns)
        ]
        for column, row in zip(*self._cells(x, y), strict=True):
            start = max(0, min(column - centred * (len(letters) // 2), self.columns - len(letters)))
            for offset, letter in enumerate(letters[: self.columns]):
                self._canvas.put(start + offset, row, letter, style)

    def add_legend(self, sample: str, style: str, label: str) -> None:
        """Add an entry to the legend. Those added first are kept if the room runs out."""
        if label:
            self._legend.setdefault(label, (sample, style))

    def render(self, title: str) -> PaneContent:
        """Return the finished plot, with its axes and legend."""
        faint, muted, symbol = self.palette.faint, self.palette.muted, self.palette.symbol
        rows = self._heading(title)
        for index, row in enumerate(self._canvas.rows()):
            label = self._y_ticks.get(index, "")
            edge = symbol("┤", "+") if label else symbol("│", "|")
            gutter = " " * (self._left - 1 - cell_len(label)) + label
            rows.append(((gutter, muted), (edge, faint), *row))
        rows += self._x_axis()
        x, y = self.x, self.y
        region = PlotRegion(
            *(self._left, self._top, self.columns, self.rows),
            *((x.low, x.high), (y.low, y.high), (x.name, y.name), (x.log, y.log)),
        )
        if self._left + self.columns > self._layout.width or len(rows) > self._height:
            return PaneContent(
                title, tuple(crop(r, self._layout.width) for r in rows[: self._height])
            )
        return PaneContent(title, tuple(rows), region)

    def _row(self, fraction: float) -> int:
        return self.rows - 1 - int(to_dots(np.array(fraction), self.rows))

    def _cells(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        across, up = self.x.fraction(x), self.y.fraction(y)
        inside = (np.abs(across - 0.5) <= 0.5 + 1e-9) & (np.abs(up - 0.5) <= 0.5 + 1e-9)
        return to_dots(across[inside], self.columns), self.rows - 1 - to_dots(up[inside], self.rows)

    def _y_name(self) -> str:
        return self._layout.truncate(self.y.name, max(self._layout.width // 3, 12))

    def _legend_rows(self, labels: Sequence[str]) -> int:
        rows, room = 1, self._layout.width - cell_len(self._y_name())
        for label in labels:
            needed = min(cell_len(self._layout.text(label)) + KEY_WIDTH, self._layout.width)
            rows, room = (rows, room) if needed <= room else (rows + 1, self._layout.width)
            room -= needed
        return rows

    def _heading(self, title: str) -> list[Row]:
        layout, muted = self._layout, self.palette.muted
        name = self._y_name() if self._legend else layout.truncate(self.y.name, layout.width)
        name = "" if title.lower().startswith(self.y.name.lower()) and self._legend else name
        rooms = [layout.width - cell_len(name), *[layout.width] * (self._top - 1)]
        longest = max(16, sum(rooms) // max(len(self._legend), 1) - KEY_WIDTH)
        whole = sum(cell_len(layout.text(s + label)) + 3 for label, (s, _) in self._legend.items())
        limit = whole if whole <= sum(rooms) else longest
        entries = [
            (("  ", ""), key, (f" {layout.truncate(label, limit)}", muted))
            for label, key in self._legend.items()
        ]
        rows: list[Row] = []
        for room in rooms:
            legend: Row = ()
            while entries and width_of((*legend, *entries[0])) <= room:
                legend += entries.pop(0)
            rows.append(justify(() if rows else ((name, muted),), legend, layout.width))
        return rows

    def _x_axis(self) -> list[Row]:
        layout, faint, muted, symbol = (
            self._layout,
            self.palette.faint,
            self.palette.muted,
            self.palette.symbol,
        )
        line, labels = [symbol("─", "-")] * self.columns, ""
        ticks = self.x.ticks(max(3, self.columns // (4 if self.x.labels else 8)))
        for fraction, label in ticks:
            column = int(to_dots(np.array(fraction), self.columns))
            label = layout.truncate(
                label, max(3, self.columns // len(ticks) - 1) if self.x.labels else 24
            )
            start = min(self._left + column - cell_len(label) // 2, layout.width - cell_len(label))
            if start > cell_len(labels):
                line[column] = symbol("┬", "+")
                labels += " " * (start - cell_len(labels)) + label
        rule = " " * (self._left - 1) + symbol("└", "+") + "".join(line)
        if self._height >= MIN_HEIGHT_FOR_AXIS_NAME:
            name = layout.truncate(self.x.name, self.columns)
            centred = " " * (self._left + (self.columns - cell_len(name)) // 2) + name
            return [((rule, faint),), ((labels, muted),), ((centred, muted),)]
        name = f" {layout.truncate(self.x.name, max(self.columns // 2, 4))}" if self.x.name else ""
        return [justify(((rule, faint),), ((name, muted),), layout.width), ((labels, muted),)]
