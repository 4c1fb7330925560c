"""A pane as a slide: its title, its charts or its text, its legend and its caption."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from ..plots.content import PaneContent
from ..plots.marks import ChartDescription, LegendEntry
from .axes_frame import AxesFrame
from .cropping import cropped
from .data_area import draw_area
from .legend import legend_across, legend_beside
from .page import HEIGHT, LINE_HEIGHT, WIDTH, Page, Room
from .styles import MUTED
from .text_pane import draw_text

MARGIN, GAP = 24, 16
TITLE_SIZE, CAPTION_SIZE = 25, 17
SIZES = {1: 19, 2: 17, 3: 15.5, 4: 14.5}  # of the type in so many charts
SMALLEST_SIZE = 12
GUTTER_CELLS = 6  # about what a terminal gives to a chart's y axis


def draw_slide(content: PaneContent) -> Figure:
    page = Page()
    room = Room(MARGIN, 0.75 * MARGIN, WIDTH - MARGIN, HEIGHT - 0.75 * MARGIN)
    _draw_title(page, content.title, room)
    caption = content.caption
    for line in reversed(page.wrapped(caption, CAPTION_SIZE, room.width, 3)):
        page.write(room.centre, room.bottom, line, CAPTION_SIZE, color=MUTED, ha="center")
        room.bottom += LINE_HEIGHT * CAPTION_SIZE
    room.bottom += GAP / 3 * bool(caption)
    if content.charts:
        _draw_charts(page, content, room)
    else:
        draw_text(page, content, room)
    return page.figure


def _draw_title(page: Page, title: str, room: Room) -> None:
    size = TITLE_SIZE * (1 if page.width_of(title, TITLE_SIZE, "bold") <= room.width else 0.8)
    for line in page.wrapped(title, size, room.width, 2, "bold"):
        page.write(room.centre, room.top - size, line, size, weight="bold", ha="center")
        room.top -= LINE_HEIGHT * size
    room.top -= GAP / 2


def _draw_charts(page: Page, content: PaneContent, room: Room) -> None:
    charts = [chart for row in content.charts for chart in row]
    size = SIZES.get(len(charts), SMALLEST_SIZE)
    shared = _shared_legend(content, charts)
    is_narrow = charts[0].keeps_shape and charts[0].cells[0] < 3 * charts[0].cells[1]
    if len(charts) == 1 and is_narrow and shared:
        # The chart and its legend are centred together.
        spare = room.width - room.height * charts[0].cells[0] / charts[0].cells[1] / 2 - 4 * size
        longest = max(page.width_of(entry.label, size) for entry in shared) + 3 * size
        inset = max(spare - longest, 0) / 2
        room.left, room.right = room.left + inset, room.right - inset
        legend_beside(page, shared, room, 0.9 * size)
    else:
        is_lowest = not any(_own_legend(chart, shared) for chart in content.charts[-1])
        legend_across(page, shared, room, max(0.9 * size, 15), "bottom" if is_lowest else "top")
    heights = [max(chart.cells[1] for chart in row) + 3 for row in content.charts]
    for row, (top, bottom) in zip(content.charts, _parts(heights, room.height), strict=True):
        strip = replace(room, top=room.top - top, bottom=room.top - bottom)
        _draw_row(page, row, strip, size, content.title, shared)


def _shared_legend(
    content: PaneContent, charts: Sequence[ChartDescription]
) -> Sequence[LegendEntry]:
    """Return one legend for all of the charts, or none if each needs its own."""
    if content.legend:
        return content.legend
    entries = list(dict.fromkeys(entry for chart in charts for entry in chart.legend))
    fullest = max((chart.legend for chart in charts), key=len)
    return entries if len(entries) == len(fullest) and all(c.legend for c in charts) else ()


def _own_legend(chart: ChartDescription, shared: Sequence[LegendEntry]) -> Sequence[LegendEntry]:
    """Return a chart's legend, unless the shared one speaks for it."""
    is_shared = {entry.label for entry in shared} & {entry.label for entry in chart.legend}
    return () if is_shared else chart.legend


def _draw_row(
    page: Page,
    charts: Sequence[ChartDescription],
    strip: Room,
    size: float,
    title: str,
    shared: Sequence[LegendEntry],
) -> None:
    """Draw charts side by side, with their data areas level."""
    widths = [chart.cells[0] + GUTTER_CELLS * chart.framed for chart in charts]
    rooms = [
        replace(strip, left=strip.left + left, right=strip.left + right)
        for left, right in _parts(widths, strip.width)
    ]
    charts = [cropped(chart) for chart in charts]
    titles = [
        _heading(page, "" if chart.title == title else chart.title, chart.caption, room, size)
        for chart, room in zip(charts, rooms, strict=True)
    ]
    heading = LINE_HEIGHT * size * max(map(len, titles))
    for chart, room in zip(charts, rooms, strict=True):
        room.top -= heading
        legend_across(page, _own_legend(chart, shared), room, 0.9 * size, "bottom")
    bottom = max(room.bottom for room in rooms)
    rooms = [replace(room, bottom=bottom) for room in rooms]
    frames = [AxesFrame(page, chart, room, size) for chart, room in zip(charts, rooms, strict=True)]
    lowest = max(frame.margins[1] for frame in frames)
    for chart, room, frame, lines in zip(charts, rooms, frames, titles, strict=True):
        frame.margins[1] = lowest * chart.framed
        area = frame.area_in(room)
        draw_area(page, frame.axes_at(area), chart, size)
        half = max((page.width_of(*line) for line in lines), default=0) / 2
        x = min(area.centre, room.right - half)
        for index, (text, text_size, weight) in enumerate(lines, 1):
            y = area.top + frame.margins[3] + heading - (LINE_HEIGHT * index - 0.25) * size
            page.write(x, y, text, text_size, weight=weight, ha="center")


def _heading(
    page: Page, title: str, caption: str, room: Room, size: float
) -> list[tuple[str, float, str]]:
    """Return the text, the size and the weight of each line above a chart."""
    return [
        (line, text_size, weight)
        for text, text_size, weight in ((title, size, "bold"), (caption, 0.9 * size, "normal"))
        for line in page.wrapped(text, text_size, room.width, 2, weight)
    ]


def _parts(weights: Sequence[float], length: float) -> list[tuple[float, float]]:
    """Divide a length in proportion to the weights, with gaps, and return each start and end."""
    gap = min(GAP, length / len(weights) / 8)
    ends = np.cumsum(weights) / sum(weights) * (length + gap)
    return [(start, end - gap) for start, end in zip((0, *ends[:-1]), ends, strict=True)]
