"""Shading, contours and boundaries, which are known on a grid and are drawn smooth."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from scipy.ndimage import gaussian_filter

from fitscope.solvers.common.data import Floats, Ints

from ..plots.grids import resampled
from ..plots.marks import Boundaries, ChartDescription, Contours, Shading
from .styles import DASHES, PAPER, paint_of

SHADING_SCALE, CONTOUR_SCALE = 5, 2  # how much finer than their grids they are drawn
BLUR = 1.0  # the standard deviation, in parts of the grid, that rounds off its steps
MAX_SMOOTHED_SHADES = 64


def draw_shading(axes: Axes, chart: ChartDescription, shading: Shading) -> None:
    levels = shading.levels
    colours = [
        to_rgba(paint_of(shade.background).colour if shade.background else "none")
        for shade in shading.shades
    ]
    if _samples_a_field(chart, levels):
        levels = _smoothed(levels)
    pixels = np.round(255 * np.array(colours)).astype(np.uint8)[levels]
    columns, rows = chart.cells
    extent = -0.5, columns - 0.5, -0.5, rows - 0.5
    axes.imshow(pixels, extent=extent, aspect="auto", interpolation="none", zorder=0)


def _samples_a_field(chart: ChartDescription, levels: Ints) -> bool:
    """Return False for a heat map or an image, whose blocks are the data."""
    if not chart.framed or (chart.x.labels and chart.y.labels):
        return False
    is_fine = levels.shape[0] > chart.cells[1] and levels.shape[1] >= chart.cells[0]
    return is_fine and 1 < len(np.unique(levels)) <= MAX_SMOOTHED_SHADES


def _smoothed(levels: Ints) -> Ints:
    """Give each pixel of a finer grid the level that is the most frequent around it."""
    rows, columns = (SHADING_SCALE * size for size in levels.shape)
    chosen, highest = np.zeros((rows, columns), np.int64), np.zeros((rows, columns))
    for level in np.unique(levels):
        frequency = gaussian_filter((levels == level).astype(np.float64), BLUR, mode="nearest")
        frequency = resampled(frequency, rows, columns)
        chosen[frequency > highest] = level
        np.maximum(highest, frequency, out=highest)
    return chosen


def draw_contours(
    axes: Axes, chart: ChartDescription, contours: Contours, width: float, font_size: float
) -> None:
    field = _finer(contours.field)
    for index, level in enumerate(contours.levels):
        vertices = _draw_zeros(axes, chart, field - level, contours, width)
        text = contours.labels[index] if index < len(contours.labels) else ""
        if text and len(vertices):
            _label(axes, chart, vertices, text, contours.style, font_size, index)


def draw_boundaries(
    axes: Axes, chart: ChartDescription, boundaries: Boundaries, width: float
) -> None:
    """Outline each field's region where it meets a later field's, so that no line is doubled."""
    fields = _finer(boundaries.fields)
    if len(fields) < 2:
        return
    first, second = np.argsort(-fields, axis=0, kind="stable")[:2]
    for index in np.unique(first)[:-1]:
        is_first = first == index
        rival = np.where(is_first, second, first)
        lead = fields[index] - np.take_along_axis(fields, rival[None], axis=0)[0]
        lead[lead == 0] = np.where(is_first, 1e-12, -1e-12)[lead == 0]  # ties go as argmax's do
        _draw_zeros(axes, chart, np.ma.masked_where(rival < index, lead), boundaries, width)


def _finer(field: Floats) -> Floats:
    """Interpolate a field. One that is mostly flat, as votes are, has its steps rounded off."""
    if (np.diff(field) == 0).mean() > 0.7:
        field = gaussian_filter(field, 0.8 * BLUR, mode="nearest", axes=(-2, -1))
    return resampled(field, *(CONTOUR_SCALE * size for size in field.shape[-2:]))


def _draw_zeros(
    axes: Axes, chart: ChartDescription, field: Any, mark: Contours | Boundaries, width: float
) -> Floats:
    """Draw the lines along which a field is zero, and return their vertices."""
    if not (np.ma.count(field) and field.min() < 0 < field.max()):
        return np.empty((0, 2))
    x, y = (
        (np.arange(parts) + 0.5) * cells / parts - 0.5
        for parts, cells in zip(field.shape[::-1], chart.cells, strict=True)
    )
    lines = axes.contour(
        *(x, y[::-1], field, [0]),
        colors=[paint_of(mark.style).colour],
        linewidths=width,
        zorder=2,
    )
    lines.set_linestyle([DASHES] if mark.dashed else "-")
    lines.set_capstyle("butt" if mark.dashed else "round")
    lines.set_joinstyle("round")
    return np.vstack([np.asarray(path.vertices) for path in lines.get_paths()])


def _label(
    axes: Axes,
    chart: ChartDescription,
    vertices: Floats,
    text: str,
    style: str,
    size: float,
    index: int,
) -> None:
    """Write a label on its line, clear of markers and other labels, and by turns high and low."""
    cells = np.array(chart.cells)
    places = vertices[:: len(vertices) // 200 + 1]
    markers = [line.get_xydata() for line in axes.lines if line.get_linestyle() == "None"]
    labels = [np.tile(other.get_position(), (20, 1)) for other in axes.texts]
    taken = np.vstack([np.empty((0, 2)), *markers, *labels])
    # The label's width and height, as fractions of the axes.
    extent = np.array([0.65 * len(text) + 0.6, 1.6]) * size * axes.figure.dpi / 72 / axes.bbox.size
    near = (np.abs(places[:, None] - taken) / cells < 0.75 * extent).all(axis=2).sum(axis=1)
    fractions = (places + 0.5) / cells
    sticks_out = (np.abs(fractions - 0.5) > 0.5 - extent / 2).any(axis=1)
    best = np.argmin(near + 100 * sticks_out + np.abs(fractions[:, 1] - (0.9, 0.1)[index % 2]))
    x, y = np.clip(fractions[best], extent / 2, 1 - extent / 2) * cells - 0.5
    box = {"boxstyle": "round,pad=0.15", "facecolor": PAPER, "linewidth": 0}
    keys: dict[str, Any] = {"ha": "center", "va": "center_baseline", "bbox": box}
    axes.text(x, y, text, size=size, color=paint_of(style).colour, zorder=7, **keys)
