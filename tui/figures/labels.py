"""Text in a chart's data area: notes beside the marks, and the boxed nodes of a diagram."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch
from matplotlib.patheffects import withStroke

from fitscope.solvers.common.data import Floats

from ..plots.marks import ChartDescription, Label, Shading
from .page import LINE_HEIGHT, PIXELS_PER_POINT, Page
from .styles import PAPER, paint_of

MIN_SIZE_ON_AXES = 12


def draw_labels(
    page: Page,
    axes: Axes,
    chart: ChartDescription,
    labels: Sequence[tuple[Label, Floats]],
    font_size: float,
) -> None:
    """Write labels at their places in cells, in the largest type that keeps to their cells."""
    cell = np.array(axes.bbox.size) / PIXELS_PER_POINT / chart.cells
    size = min(font_size, cell[1] / 1.1)
    for label, _ in labels:
        for line in label.lines:
            if line.strip():
                needed = page.width_of(line.strip(), 20, paint_of(label.style).weight) / 20
                size = min(size, (len(line) + 1) * cell[0] / needed)
    if chart.framed:
        is_heat_map = chart.x.labels and chart.y.labels
        size = size if is_heat_map else max(size, min(MIN_SIZE_ON_AXES, font_size))
        size = size if cell[1] > MIN_SIZE_ON_AXES else 0.9 * font_size
    for label, place in labels:
        _draw_label(page, axes, chart, label, place, size, cell)


def _draw_label(
    page: Page,
    axes: Axes,
    chart: ChartDescription,
    label: Label,
    place: Floats,
    size: float,
    cell: Floats,
) -> None:
    paint, lines = paint_of(label.style), [line.strip() for line in label.lines]
    if not any(lines):
        return
    width = max(page.width_of(line, size, paint.weight) for line in lines) / cell[0]
    pitch = max(LINE_HEIGHT * size / cell[1], 0 if chart.framed else 1)
    pad = 0.3 * size / cell[0]
    left = place[0] - {"left": 0.3, "centre": width / 2, "right": width - 0.3}[label.align]
    left = max(min(left, chart.cells[0] - 0.5 - width), -0.5 + pad * chart.framed)
    top = min(place[1], chart.cells[1] - 0.5 - pitch / 2) if chart.framed else place[1]
    if chart.framed:
        top = max(top, (len(lines) - 0.5) * pitch - 0.5)
    is_framed = label.boxed or bool(paint.background)
    if is_framed:
        corner = left, top - (len(lines) - 0.5) * pitch
        box = FancyBboxPatch(
            *(corner, width, len(lines) * pitch),
            boxstyle=f"round,pad=0,rounding_size={pad}",
            mutation_aspect=cell[0] / cell[1],
            facecolor=paint.background or PAPER,
            edgecolor=paint.background or paint.colour,
            linewidth=size / 11,
            clip_on=False,
            zorder=6,
        )
        box.set_bounds(left - pad, corner[1], width + 2 * pad, len(lines) * pitch)
        axes.add_patch(box)
    keys: dict[str, Any] = {"size": size, "color": paint.colour, "weight": paint.weight}
    is_on_shading = any(isinstance(mark, Shading) for mark in chart.marks) and chart.y.labels
    if not (is_framed or is_on_shading):
        keys["path_effects"] = [withStroke(linewidth=size / 3, foreground=PAPER)]
    align = {"left": "left", "centre": "center", "right": "right"}[label.align]
    x = left + width * {"left": 0, "centre": 0.5, "right": 1}[label.align]
    baselines = top - pitch * np.arange(len(lines)) - 0.35 * size / cell[1]
    for line, y in zip(lines, baselines, strict=True):
        axes.text(x, y, line, ha=align, zorder=7, **keys)
