"""Describes a chart for a pane of a given size. It accepts any numbers at any size."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fitscope.solvers.common.data import Floats, Ints

from . import marks
from .axes_frame import framed, gutter_width
from .axis import Axis, to_cells
from .content import PaneContent, PlotRegion, TerminalStyle
from .data_area import draw_area
from .legend import legend_rows, legend_width, rows_needed
from .marks import ChartDescription, LegendEntry, Mark, Shade
from .palette import palette
from .text import crop
from .text_layout import TextLayout
from .ticks import with_scale, with_ticks

MIN_HEIGHT_FOR_AXIS_NAME = 24  # from this height, the x axis's name has a row of its own
MIN_TICK_GAP = 7
MIN_ROWS = 8  # a legend takes no second row from a plot this low

Shape = Literal["fill", "square", "equal", "diagram"]


class Chart:
    """Collects marks, and then renders them. Markers lie over lines, and lines over shading.

    `x` and `y` are the given axes, stretched a little so that their ticks are evenly spaced.

    Args:
        named: Labels that the legend must show, for which it takes further rows.
        shape: "square" limits the area's width to its height. "equal" widens one of two linear
            axes until a unit is as long on both, so that circles look round. "diagram" has no
            axes and no legend, and keeps the limits as they are given.
        legend: False gives the row of the legend and the y axis's name to the plot.
    """

    def __init__(
        self,
        terminal: TerminalStyle,
        width: int,
        height: int,
        x: Axis,
        y: Axis,
        named: Sequence[str] = (),
        *,
        shape: Shape = "fill",
        legend: bool = True,
    ) -> None:
        self.x, self.y, self.palette = x, y, palette(terminal)
        self._layout, self._height = TextLayout(terminal, max(width, 0)), max(height, 0)
        self._shape, self._marks = shape, list[Mark]()
        self._legend: dict[str, LegendEntry] = {}
        self._left = self._top = 0
        self.columns, self.rows = max(2, width), max(2, height)
        if shape != "diagram":
            needed = rows_needed(self._y_name(), named, self._layout)
            self._top = min(needed, max(1, min(height // 5, height - 2 - MIN_ROWS))) * legend
            self.rows = max(2, height - 2 - self._top - (height >= MIN_HEIGHT_FOR_AXIS_NAME))
            self._fit_axes(width)

    def _fit_axes(self, width: int) -> None:
        x, y = self.x, self.y
        if self._shape == "equal":  # a cell is about twice as tall as it is wide
            needed = (x.high - x.low) * 2 * (self.rows - 1) / max(width - 7, 1)
            half = max(needed, y.high - y.low) / 2
            y = Axis(y.value(0.5) - half, y.value(0.5) + half, y.name)
        self.y = with_ticks(
            y, self.rows, 1 if y.labels or self.rows < 4 else 2, 7, strict=self._shape != "fill"
        )
        self._left = gutter_width(self.y, self._layout)
        self.columns = max(2, width - self._left)
        if self._shape == "square":
            self.columns = min(self.columns, 2 * self.rows + 1)
        if self._shape == "equal":
            per_cell = (self.y.high - self.y.low) / (self.rows - 1) / 2
            self.x = with_scale(x, self.columns, per_cell, MIN_TICK_GAP)
            return
        gap = min(4 if x.labels else MIN_TICK_GAP, max(self.columns // 2 - 1, 1))
        self.x = with_ticks(x, self.columns, gap)
        if not x.labels and (longest := max((len(t) for _, t in self.x.ticks), default=0)) >= gap:
            self.x = with_ticks(x, self.columns, min(longest + 2, max(self.columns // 2, 1)))

    def grid(self, rows: int, columns: int) -> tuple[Floats, Floats]:
        """Return x and y at the centres of so many equal parts of the area, top row first."""

        def fractions(parts: int, cells: int) -> Floats:
            return ((np.arange(parts) + 0.5) * cells / parts - 0.5) / (cells - 1)

        across, down = fractions(columns, self.columns), fractions(rows, self.rows)
        return self.x.value(across), self.y.value(1 - down)

    @property
    def pixel_shape(self) -> tuple[int, int]:
        """The rows and columns of the square pixels that shading can show."""
        return 2 * self.rows, self.columns

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """Fill each part of a `grid` with the shade that its entry of `levels` indexes."""
        self._marks.append(marks.Shading(levels, tuple(shades)))

    def contours(
        self,
        field: Floats,
        levels: Sequence[float],
        style: str,
        label: str = "",
        *,
        texts: Sequence[str] = (),
        dashed: bool = False,
    ) -> None:
        """Draw where a field on a `grid` equals each level. `texts` are written on the lines."""
        texts = tuple(map(self._layout.text, texts))
        self._marks.append(marks.Contours(field, tuple(levels), style, texts, dashed))
        self.add_legend(self.palette.line_sample(dashed=dashed), style, label)

    def boundaries(
        self, fields: Floats, style: str, label: str = "", *, dashed: bool = False
    ) -> None:
        """Draw where the highest of several fields on a `grid` changes."""
        self._marks.append(marks.Boundaries(fields, style, dashed))
        self.add_legend(self.palette.line_sample(dashed=dashed), style, label)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        style: str,
        label: str = "",
        *,
        dashed: bool = False,
        behind: bool = False,
        ruled: bool = False,
    ) -> None:
        """Draw a `marks.Line`. Those in the legend all show where they coincide."""
        behind |= style == self.palette.faint
        self._marks.append(marks.Line(*_arrays(x, y), style, dashed, behind, ruled))
        self.add_legend(self.palette.line_sample(dashed=dashed), style, label)

    def segments(
        self, x: ArrayLike, y: ArrayLike, style: str, thickness: int = 1, *, dashed: bool = False
    ) -> None:
        """Draw `marks.Segments`, which cover the earlier ones. Both ends must lie on the plot."""
        across, up = (ends.reshape(-1, 2) for ends in _arrays(x, y))
        self._marks.append(marks.Segments(across, up, style, thickness, dashed))

    def points(self, x: ArrayLike, y: ArrayLike, marker: str, style: str, label: str = "") -> None:
        """Draw a marker at each point that lies on the plot, or with "", the smallest dot."""
        self._marks.append(marks.Points(*_arrays(x, y), marker, style))
        self.add_legend(marker or self.palette.symbol("·", "."), style, label)

    def bars(self, x: ArrayLike, y: ArrayLike, style: str, label: str = "") -> None:
        """Fill rectangles. Each row of `x` and `y` holds the two edges of one."""
        across, up = (edges.reshape(-1, 2) for edges in _arrays(x, y))
        self._marks.append(marks.Bars(across, up, style))
        self.add_legend(self.palette.bar_sample, style, label)

    def text(
        self,
        x: float,
        y: float,
        text: str | Sequence[str],
        style: str,
        *,
        align: Literal["left", "centre", "right"] = "left",
        boxed: bool = False,
    ) -> None:
        """Write a `marks.Label` of one line or several."""
        lines = [text] if isinstance(text, str) else text
        shown = tuple(self._layout.truncate(line, self.columns) for line in lines)
        self._marks.append(marks.Label(x, y, shown, style, align, boxed))

    def add_legend(self, sample: str, style: str, label: str) -> None:
        """Add an entry to the legend. Those added first are kept if the room runs out."""
        if label:
            self._legend.setdefault(label, LegendEntry(sample, style, label))

    def majority(self, x: Floats, y: Floats, groups: Ints) -> NDArray[np.bool_]:
        """Mask the points of the most frequent group in their cell, so that none is favoured."""
        across, up = (
            np.nan_to_num(np.clip(s, -1, 2)) for s in (self.x.fraction(x), self.y.fraction(y))
        )
        cells = to_cells(across, self.columns) * 4 * self.rows + to_cells(up, self.rows)
        pairs = list(zip(cells.tolist(), groups.tolist(), strict=True))
        most_frequent = dict(pair for pair, _ in reversed(Counter(pairs).most_common()))
        return np.array([most_frequent[cell] == group for cell, group in pairs], bool)

    def render(self, title: str, caption: str = "") -> PaneContent:
        """Draw the chart for a terminal. The result also carries its description, for a figure."""
        layout, x, y = self._layout, self.x, self.y
        chart = ChartDescription(
            *(title, x, y, tuple(self._marks), tuple(self._legend.values())),
            cells=(self.columns, self.rows),
            framed=self._shape != "diagram",
            keeps_shape=self._shape != "fill",
        )
        rows = draw_area(chart, layout.terminal)
        if chart.framed:
            rows = framed(
                rows, chart, layout, name_has_row=self._height >= MIN_HEIGHT_FOR_AXIS_NAME
            )
        if self._top:
            name = self._y_name(spare=layout.width - legend_width(chart.legend, layout))
            is_repeated = chart.legend and title.lower().startswith(y.name.lower())
            rows = legend_rows("" if is_repeated else name, chart.legend, layout, self._top) + rows
        region = PlotRegion(
            *(self._left, self._top, self.columns, self.rows),
            *((x.low, x.high), (y.low, y.high), (x.name, y.name), (x.log, y.log)),
            dates=(x.dates, y.dates),
        )
        fits = self._left + self.columns <= layout.width and len(rows) <= self._height
        return PaneContent(
            title,
            tuple(crop(row, layout.width) for row in rows[: self._height]),
            region if fits and chart.framed else None,
            caption=caption,
            charts=((chart,),),
        )

    def _y_name(self, spare: int = 0) -> str:
        """Cut the name to its share of the legend's row, or to what the legend leaves."""
        return self._layout.truncate(self.y.name, max(self._layout.width // 3, 12, spare))


def _arrays(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    across, up = np.broadcast_arrays(*(np.array(v, dtype=np.float64, ndmin=1) for v in (x, y)))
    return across, up
