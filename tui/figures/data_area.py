"""A chart's marks in matplotlib's axes, in the order in which a terminal stacks them.

The axes count cells from the lower left, so matplotlib never sees a date, a logarithm or 1e300.
"""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from fitscope.solvers.common.data import Floats

from ..plots.marks import (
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
from .fields import draw_boundaries, draw_contours, draw_shading
from .labels import draw_labels
from .page import PIXELS_PER_POINT, Page
from .styles import DASHES, DOTS, INK, PAPER, marker_layers, paint_of

FAR = 1e9  # in cells
MAX_VECTOR_POINTS, MAX_VECTOR_VERTICES = 2500, 30_000  # more are embedded as an image
MAX_HEAVY_LINES, MAX_OPAQUE_LINES = 8, 16
TURN = 5  # for how many line widths one of several coinciding lines is on top


def in_cells(chart: ChartDescription, x: Floats | float, y: Floats | float) -> Floats:
    """Return rows of (x, y) in cells, with whole numbers at their centres."""
    fractions = np.column_stack(np.broadcast_arrays(chart.x.fraction(x), chart.y.fraction(y)))
    cells: Floats = np.clip(fractions * (np.array(chart.cells) - 1), -FAR, FAR)
    return cells


def draw_area(page: Page, axes: Axes, chart: ChartDescription, font_size: float) -> None:
    """Draw a chart's marks in axes that have their final size."""
    width = font_size / 6
    for mark in chart.marks:
        match mark:
            case Shading():
                draw_shading(axes, chart, mark)
            case Bars():
                _draw_bars(axes, chart, mark)
            case Segments():
                _draw_segments(axes, chart, mark, width)
            case Boundaries():
                draw_boundaries(axes, chart, mark, _line_width(mark.style, width))
    _draw_lines(axes, chart, [m for m in chart.marks if isinstance(m, Line)], width)
    _draw_points(axes, chart, [m for m in chart.marks if isinstance(m, Points)], font_size)
    for mark in chart.marks:
        if isinstance(mark, Contours):  # after the markers, which its labels avoid
            draw_contours(axes, chart, mark, 0.55 * width, 0.85 * font_size)
    labels = [(m, in_cells(chart, m.x, m.y)[0]) for m in chart.marks if isinstance(m, Label)]
    shown = [(label, place) for label, place in labels if _is_inside(chart, place)]
    draw_labels(page, axes, chart, shown, font_size)


def _is_inside(chart: ChartDescription, places: Floats) -> Any:
    return ((places >= -0.5 - 1e-9) & (places <= np.array(chart.cells) - 0.5)).all(axis=-1)


def _line_width(style: str, width: float) -> float:
    paint = paint_of(style)
    return width * (1.25 if paint.bold else 1 if paint.colour == INK else 0.9)


def _draw_lines(axes: Axes, chart: ChartDescription, lines: list[Line], width: float) -> None:
    is_dense = sum(len(line.x) for line in lines) > MAX_VECTOR_VERTICES
    n_heavy = sum(not (line.behind or line.ruled) for line in lines)
    is_cloud = sum(map(_n_pieces, (line.y for line in lines if line.behind))) > MAX_OPAQUE_LINES
    drawn = []
    for line in lines:
        places = in_cells(chart, line.x, line.y)
        is_light = line.ruled or max(n_heavy, _n_pieces(line.y)) > MAX_HEAVY_LINES
        scale = 0.5 if line.behind else 0.65 if is_light else 1
        if chart.framed and not line.behind and _is_jagged(places):
            scale = 0.5
        drawn.append(
            Line2D(
                *places.T,
                color=paint_of(line.style).colour,
                linewidth=scale * _line_width(line.style, width),
                linestyle=DASHES if line.dashed else "-",
                marker="." if len(places) == 1 else "",
                alpha=0.45 if is_cloud and line.behind and not line.ruled else None,
                zorder=1 if line.behind else 4,
                rasterized=is_dense,
            )
        )
        axes.add_line(drawn[-1])
    named = {entry.style for entry in chart.legend}
    solid = [
        each
        for line, each in zip(lines, drawn, strict=True)
        if line.style in named and not (line.dashed or line.behind or line.ruled)
    ]
    if len(solid) <= MAX_HEAVY_LINES:
        _take_turns(axes, solid)


def _draw_segments(axes: Axes, chart: ChartDescription, mark: Segments, width: float) -> None:
    ends = in_cells(chart, mark.x.ravel(), mark.y.ravel()).reshape(-1, 2, 2)
    lines = LineCollection(
        list(ends),
        colors=paint_of(mark.style).colour,
        linewidths=0.5 * width * mark.thickness,
        linestyles=[DASHES] if mark.dashed else "-",
        zorder=2,
    )
    axes.add_collection(lines, autolim=False)


def _n_pieces(values: Floats) -> int:
    return 1 + int(np.isnan(values).sum())


def _take_turns(axes: Axes, lines: list[Line2D]) -> None:
    """Repeat each line but the last on top, in dashes. They show only where lines coincide."""
    for index, line in enumerate(lines[:-1]):
        again = Line2D(*line.get_data(), zorder=line.zorder, rasterized=line.get_rasterized())
        again.set(color=line.get_color(), linewidth=0.9 * line.get_linewidth())
        again.set_linestyle((TURN * index, (TURN, TURN * (len(lines) - 1))))
        axes.add_line(again)


def _is_jagged(places: Floats) -> bool:
    """Return whether a line turns back so often that a heavy one would be a blot."""
    rises = np.diff(places[:, 1])
    rises = rises[np.abs(rises) > 0.2]
    return int((rises[1:] * rises[:-1] < 0).sum()) > 60


def _draw_points(
    axes: Axes, chart: ChartDescription, marks: list[Points], font_size: float
) -> None:
    marks = sorted(marks, key=lambda mark: mark.marker != "")
    places = [in_cells(chart, mark.x, mark.y) for mark in marks]
    places = [each[_is_inside(chart, each)] for each in places]
    total = sum(map(len, places))
    area = axes.bbox.width * axes.bbox.height / PIXELS_PER_POINT**2
    largest = 0.68 * font_size
    size = float(np.clip(0.32 * math.sqrt(area / max(total, 1)), 3.5, largest))
    for mark, shown in zip(marks, places, strict=True):
        # A few points of their own, such as an optimum, stand out however many the others are.
        is_single = len(shown) <= 2 and mark.marker not in (*DOTS, *"●○▲△■□◆◇▼▽")
        for keys in marker_layers(mark.marker, mark.style, largest if is_single else size):
            dense = total > MAX_VECTOR_POINTS and len(shown) > 20
            axes.add_line(Line2D(*shown.T, **keys, zorder=5, clip_on=False, rasterized=dense))


def _draw_bars(axes: Axes, chart: ChartDescription, bars: Bars) -> None:
    edges = in_cells(chart, bars.x.ravel(), bars.y.ravel()).reshape(-1, 2, 2)
    edges = np.clip(edges[~np.isnan(edges).any(axis=(1, 2))], -1, chart.cells)
    sizes = np.abs(edges[:, 1] - edges[:, 0])
    corners = np.stack([edges[:, [0, 1, 1, 0], 0], edges[:, [0, 0, 1, 1], 1]], axis=-1)
    shown = (sizes > 0).all(axis=1)
    colour = paint_of(bars.style).colour
    # A white edge parts bars that touch, but would erase a thin one.
    edge_colours = [PAPER if thinnest > 0.5 else colour for thinnest in sizes[shown].min(axis=1)]
    rectangles = PolyCollection(
        list(corners[shown]), facecolors=colour, edgecolors=edge_colours, linewidths=0.8, zorder=3
    )
    rectangles.set_rasterized(len(corners) > MAX_VECTOR_POINTS)
    axes.add_collection(rectangles, autolim=False)
