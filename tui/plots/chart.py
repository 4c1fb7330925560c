"""A plot with round ticks, named axes and a legend. It takes any numbers at any size."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len

from fitscope.solvers.common.data import Floats, Ints

from .axis import Axis
from .braille import ACROSS, DOWN, packed, stroke, to_dots
from .canvas import Canvas
from .content import PaneContent, PlotRegion, Row, Span, TerminalStyle
from .palette import Shade, palette
from .text import crop, justify, width_of
from .text_layout import TextLayout

KEY_WIDTH = 5  # what a legend's entry takes besides its label
ROOMY = 24  # from this height, the x axis's name has a row of its own


class Chart:
    """Draw back to front: shading, then dots and lines, then points."""

    def __init__(
        self,
        terminal: TerminalStyle,
        width: int,
        height: int,
        x: Axis,
        y: Axis,
        named: Sequence[str] = (),
    ) -> None:
        """The legend gets further rows if it needs them to show the `named` entries."""
        self.x, self.y, self.palette = x, y, palette(terminal)
        self._page, self._height = TextLayout(terminal, max(width, 0)), max(height, 0)
        self._top = min(self._legend_rows(named), max(1, height // 5))
        self.rows = max(2, height - 2 - self._top - (height >= ROOMY))
        most = self.rows if y.labels else max(3, min(self.rows // 2, self.rows // 4 + 2))
        self._y_ticks = {
            self._row(fraction): self._page.truncate(label, max(6, width // 4))
            for fraction, label in y.ticks(most)
        }
        self._left = 1 + max([4, *map(cell_len, self._y_ticks.values())])
        self.columns = max(2, width - self._left)
        self._canvas = Canvas(self.columns, self.rows, ascii=terminal.ascii)
        self._legend: dict[str, Span] = {}

    def grid(self, rows: int, columns: int) -> tuple[Floats, Floats]:
        """x and y at the centres of so many equal parts of the area, top row first."""

        def fractions(parts: int, cells: int) -> Floats:
            return ((np.arange(parts) + 0.5) * cells / parts - 0.5) / (cells - 1)

        return self.x.value(fractions(columns, self.columns)), self.y.value(
            1 - fractions(rows, self.rows)
        )

    @property
    def dot_shape(self) -> tuple[int, int]:
        return self.rows * DOWN, self.columns * ACROSS

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """`levels` has an entry for each cell."""
        self._canvas.shade(levels, shades)

    def dots(self, mask: NDArray[np.bool_], style: str, label: str = "") -> None:
        """`mask` has `dot_shape`."""
        self._canvas.dots(packed(mask), style)
        self.key(self.palette.line_sample(), style, label)

    def line(
        self, x: ArrayLike, y: ArrayLike, style: str, label: str = "", *, dashed: bool = False
    ) -> None:
        """NaN breaks it. A dashed line lets one that it covers show between its dashes."""
        cells = stroke(self.x.fraction(x), self.y.fraction(y), self.columns, self.rows)
        (self._canvas.dashes if dashed else self._canvas.dots)(cells, style)
        self.key(self.palette.line_sample(dashed=dashed), style, label)

    def points(self, x: ArrayLike, y: ArrayLike, marker: str, style: str, label: str = "") -> None:
        self._canvas.put(*self._cells(x, y), marker, style)
        self.key(marker, style, label)

    def majority(self, x: Floats, y: Floats, groups: Ints) -> NDArray[np.bool_]:
        """The points of the commonest group in their cell. Drawing just those favours no group."""
        across, up = (
            np.nan_to_num(np.clip(s, -1, 2)) for s in (self.x.fraction(x), self.y.fraction(y))
        )
        places = to_dots(across, self.columns) * 4 * self.rows + to_dots(up, self.rows)
        pairs = list(zip(places.tolist(), groups.tolist(), strict=True))
        winners = dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
        return np.array([winners[place] == group for place, group in pairs], bool)

    def text(self, x: float, y: float, text: str, style: str, *, centred: bool = False) -> None:
        """A short note that starts at a point, moved left if it would not fit."""
        letters = [c if cell_len(c) == 1 else "?" for c in self._page.truncate(text, self.columns)]
        for column, row in zip(*self._cells(x, y), strict=True):
            start = max(0, min(column - centred * (len(letters) // 2), self.columns - len(letters)))
            for offset, letter in enumerate(letters[: self.columns]):
                self._canvas.put(start + offset, row, letter, style)

    def key(self, sample: str, style: str, label: str) -> None:
        """An entry of the legend. Those added first are kept if the room runs out."""
        if label:
            self._legend.setdefault(label, (sample, style))

    def picture(self, title: str) -> PaneContent:
        faint, muted, sign = self.palette.faint, self.palette.muted, self.palette.symbol
        rows = self._heading(title)
        for index, row in enumerate(self._canvas.rows()):
            label = self._y_ticks.get(index, "")
            edge = sign("┤", "+") if label else sign("│", "|")
            gutter = " " * (self._left - 1 - cell_len(label)) + label
            rows.append(((gutter, muted), (edge, faint), *row))
        rows += self._x_axis()
        x, y = self.x, self.y
        frame = PlotRegion(
            *(self._left, self._top, self.columns, self.rows),
            *((x.low, x.high), (y.low, y.high), (x.name, y.name), (x.log, y.log)),
        )
        if self._left + self.columns > self._page.width or len(rows) > self._height:
            return PaneContent(
                title, tuple(crop(r, self._page.width) for r in rows[: self._height])
            )
        return PaneContent(title, tuple(rows), frame)

    def _row(self, fraction: float) -> int:
        return self.rows - 1 - int(to_dots(np.array(fraction), self.rows))

    def _cells(self, x: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        across, up = self.x.fraction(x), self.y.fraction(y)
        inside = (np.abs(across - 0.5) <= 0.5 + 1e-9) & (np.abs(up - 0.5) <= 0.5 + 1e-9)
        return to_dots(across[inside], self.columns), self.rows - 1 - to_dots(up[inside], self.rows)

    def _y_name(self) -> str:
        return self._page.truncate(self.y.name, max(self._page.width // 3, 12))

    def _legend_rows(self, labels: Sequence[str]) -> int:
        rows, room = 1, self._page.width - cell_len(self._y_name())
        for label in labels:
            needed = min(cell_len(self._page.text(label)) + KEY_WIDTH, self._page.width)
            rows, room = (rows, room) if needed <= room else (rows + 1, self._page.width)
            room -= needed
        return rows

    def _heading(self, title: str) -> list[Row]:
        page, muted = self._page, self.palette.muted
        name = self._y_name() if self._legend else page.truncate(self.y.name, page.width)
        name = "" if title.lower().startswith(self.y.name.lower()) and self._legend else name
        rooms = [page.width - cell_len(name), *[page.width] * (self._top - 1)]
        longest = max(16, sum(rooms) // max(len(self._legend), 1) - KEY_WIDTH)
        whole = sum(cell_len(page.text(s + label)) + 3 for label, (s, _) in self._legend.items())
        limit = whole if whole <= sum(rooms) else longest
        entries = [
            (("  ", ""), key, (f" {page.truncate(label, limit)}", muted))
            for label, key in self._legend.items()
        ]
        rows: list[Row] = []
        for room in rooms:
            legend: Row = ()
            while entries and width_of((*legend, *entries[0])) <= room:
                legend += entries.pop(0)
            rows.append(justify(() if rows else ((name, muted),), legend, page.width))
        return rows

    def _x_axis(self) -> list[Row]:
        page, faint, muted, sign = (
            self._page,
            self.palette.faint,
            self.palette.muted,
            self.palette.symbol,
        )
        line, labels = [sign("─", "-")] * self.columns, ""
        ticks = self.x.ticks(max(3, self.columns // (4 if self.x.labels else 8)))
        for fraction, label in ticks:
            column = int(to_dots(np.array(fraction), self.columns))
            label = page.truncate(
                label, max(3, self.columns // len(ticks) - 1) if self.x.labels else 24
            )
            start = min(self._left + column - cell_len(label) // 2, page.width - cell_len(label))
            if start > cell_len(labels):
                line[column] = sign("┬", "+")
                labels += " " * (start - cell_len(labels)) + label
        rule = " " * (self._left - 1) + sign("└", "+") + "".join(line)
        if self._height >= ROOMY:
            name = page.truncate(self.x.name, self.columns)
            centred = " " * (self._left + (self.columns - cell_len(name)) // 2) + name
            return [((rule, faint),), ((labels, muted),), ((centred, muted),)]
        name = f" {page.truncate(self.x.name, max(self.columns // 2, 4))}" if self.x.name else ""
        return [justify(((rule, faint),), ((name, muted),), page.width), ((labels, muted),)]
