"""Text in a chart's data area: notes beside the marks, and the boxed nodes of a diagram."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch
from matplotlib.transforms import Bbox

from fitscope.solvers.common.data import Floats

from ..plots.marks import ChartDescription, Label
from .page import LINE_HEIGHT, PIXELS_PER_POINT, Page
from .styles import PAPER, paint_of

NOTE_SIZE = 0.8  # of the size of the axes' names
MIN_NOTE_SIZE = 11
_ANCHORS = {"left": 0, "centre": 0.5, "right": 1}


def draw_labels(
    page: Page,
    axes: Axes,
    chart: ChartDescription,
    labels: Sequence[tuple[Label, Floats]],
    font_size: float,
) -> None:
    """Write labels at their places in cells."""
    cell = np.array(axes.bbox.size) / PIXELS_PER_POINT / chart.cells
    size = NOTE_SIZE * font_size
    if not chart.framed or chart.y.labels:  # labels are packed close, so each keeps to its cells
        size = min(font_size, cell[1] / 1.1)
        for label, _ in labels:
            for line in filter(str.strip, label.lines):
                ems = page.width_of(line.strip(), 20, paint_of(label.style).weight) / 20
                size = min(size, (len(line) + 0.8 * (len(line) < 8)) * cell[0] / ems)
        size = max(size, MIN_NOTE_SIZE * (chart.framed and not chart.x.labels))
    taken: list[Bbox] = []
    for label, place in labels:
        if any(map(str.strip, label.lines)):
            _draw_label(page, axes, chart, label, place, size, cell, taken)


def _clear_of(taken: list[Bbox], wanted: Bbox, rows: int) -> Bbox:
    """Move a note a little up or down if it would cover another, as it is larger than its cells."""
    for halves in (0, -1, 1, -2, 2, -3, 3):
        moved = wanted.translated(0, 0.56 * halves * wanted.height)
        is_inside = moved.y0 >= -0.5 and moved.y1 <= rows - 0.5
        if (is_inside or not halves) and not any(map(moved.overlaps, taken)):
            return moved
    return wanted


def _draw_label(
    page: Page,
    axes: Axes,
    chart: ChartDescription,
    label: Label,
    place: Floats,
    size: float,
    cell: Floats,
    taken: list[Bbox],
) -> None:
    paint, lines = paint_of(label.style), [line.strip() for line in label.lines]
    em_across, em_up = size / cell
    width = max(page.width_of(line, size, paint.weight) for line in lines) / cell[0]
    pitch = LINE_HEIGHT * em_up if chart.framed else 1
    anchor, (columns, rows) = _ANCHORS[label.align], chart.cells
    left, top = place[0] - 0.3 - anchor * (width - 0.6), place[1]
    left = max(min(left, columns - 0.5 - width), -0.5 + 0.3 * em_across * chart.framed)
    if chart.framed:
        top = max(min(top, rows - 0.5 - pitch / 2), (len(lines) - 0.5) * pitch - 0.5)
    if chart.framed and not chart.y.labels:
        depth = len(lines) * pitch
        wanted = Bbox.from_bounds(left, top + pitch / 2 - depth, width, 0.9 * depth)
        taken.append(_clear_of(taken, wanted, rows))
        top += taken[-1].y0 - wanted.y0

    box: dict[str, Any] = {"facecolor": paint.background or PAPER, "zorder": 6}
    if label.boxed or paint.background:
        box |= {"edgecolor": paint.background or paint.colour, "linewidth": size / 11}
        pad, half = 0.3 * em_across, min(pitch / 2, 0.78 * em_up)
    else:  # it hides the lines behind the text, but no marker
        box |= {"linewidth": 0, "zorder": 4.5, "alpha": 0.85 if chart.framed else 1}
        pad, half = 0.15 * em_across, min(pitch / 2, 0.6 * em_up)
    if label.boxed or paint.background or not chart.y.labels:
        height = (len(lines) - 1) * pitch + 2 * half
        axes.add_artist(
            FancyBboxPatch(
                *((left - pad, top + half - height), width + 2 * pad, height),
                boxstyle=f"round,pad=0,rounding_size={0.3 * em_across:f}",
                mutation_aspect=cell[0] / cell[1],
                clip_on=False,
                **box,
            )
        )
    keys: dict[str, Any] = {"size": size, "color": paint.colour, "weight": paint.weight}
    keys["ha"] = label.align.replace("centre", "center")
    for index, line in enumerate(lines):
        axes.text(left + anchor * width, top - index * pitch - 0.35 * em_up, line, zorder=7, **keys)
