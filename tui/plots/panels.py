"""Several small charts in one pane."""

from collections.abc import Callable, Sequence

from .content import PaneContent, Row
from .legend import legend_rows
from .marks import LegendEntry
from .text import crop
from .text_layout import BLANK, GAP, TextLayout

Panel = Callable[[int, int], PaneContent]
"""Draws itself in a width and a height."""


def panels(
    title: str,
    grid: Sequence[Sequence[Panel]],
    layout: TextLayout,
    height: int,
    *,
    heading: str = "",
    legend: Sequence[LegendEntry] = (),
) -> PaneContent:
    """Draw rows of equal panels, each under its own title, with one legend for them all.

    The panels of a shared legend are made with `Chart(legend=False)`.
    """
    rows = legend_rows(layout.text(heading), legend, layout) if heading or legend else []
    charts = []
    each_height = (height - len(rows)) // len(grid)
    for line in grid:
        width = max(0, (layout.width - GAP * (len(line) - 1)) // len(line))
        drawn = [panel(width, max(each_height - 1, 0)) for panel in line]
        columns = [_titled(content, layout, width, each_height) for content in drawn]
        rows += [sum(parts, BLANK) for parts in zip(*columns, strict=True)]
        charts.append(tuple(chart for c in drawn for row in c.charts for chart in row))
    return PaneContent(
        title,
        tuple(crop(row, layout.width) for row in [*rows, *[BLANK] * height][: max(height, 0)]),
        charts=tuple(filter(None, charts)),
        legend=tuple(legend),
    )


def _titled(content: PaneContent, layout: TextLayout, width: int, height: int) -> list[Row]:
    rows = [((layout.truncate(content.title, width), "bold"),), *content.rows, *[BLANK] * height]
    return [(*crop(row, width, pad=True), (" " * GAP, "")) for row in rows[: max(height, 0)]]
