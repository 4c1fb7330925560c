"""Several small charts in one pane."""

from collections.abc import Callable, Sequence
from dataclasses import replace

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
    legend: Sequence[LegendEntry] | None = (),
    captions: bool = False,
) -> PaneContent:
    """Draw rows of equal panels, each under its own title, with one legend for them all.

    The panels of a shared legend are made with `Chart(legend=False)`. If `legend` is None, it
    gathers their entries. With `captions`, each has its caption under its title.
    """
    has_legend = bool(heading or legend or legend is None)
    each_height = max((height - has_legend) // len(grid), 0)
    rows, charts = list[Row](), []
    for line in grid:
        width = max(0, (layout.width - GAP * (len(line) - 1)) // len(line))
        drawn = [panel(width, max(each_height - 1 - captions, 0)) for panel in line]
        columns = [_titled(c, replace(layout, width=width), each_height, captions) for c in drawn]
        rows += [sum(parts, BLANK) for parts in zip(*columns, strict=True)]
        charts.append(
            tuple(
                replace(chart, title=content.title, caption=content.caption * captions)
                for content in drawn
                for chart in sum(content.charts, ())
            )
        )
    if legend is None:
        every_chart = sum(charts, ())
        legend = list({entry.label: entry for c in every_chart for entry in c.legend}.values())
        names = dict.fromkeys(chart.y.name for chart in every_chart if chart.y.name)
        heading = heading or ", ".join(names)
    if has_legend:
        rows = legend_rows(layout.truncate(heading, layout.width // 2), legend, layout) + rows
    return PaneContent(
        title,
        tuple(crop(row, layout.width) for row in [*rows, *[BLANK] * height][: max(height, 0)]),
        charts=tuple(filter(None, charts)),
        legend=tuple(legend),
    )


def _titled(content: PaneContent, layout: TextLayout, height: int, captioned: bool) -> list[Row]:
    heads = [(content.title, "bold"), (content.caption, "")][: 1 + captioned]
    rows = [((layout.truncate(text, layout.width), style),) for text, style in heads]
    shown = [*rows, *content.rows, *[BLANK] * height][:height]
    return [(*crop(row, layout.width, pad=True), (" " * GAP, "")) for row in shown]
