"""A chart's axes, with tick labels and names that fit the room and do not overlap."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..plots.axis import Axis
from ..plots.marks import ChartDescription
from .page import LINE_HEIGHT, Page, Room
from .styles import INK, MUTED

TICK_LENGTH, PAD = 5, 4
MIN_TICK_SIZE = 10
MAX_NUMBERS = 10  # of ticks along the x axis
SLANT = 35  # degrees, for the names of categories that do not fit upright


@dataclass(frozen=True)
class _Ticks:
    cells: list[float]
    labels: list[str]
    size: float
    depth: float
    """How far the labels reach from their axis, in points."""
    slanted: bool = False


class AxesFrame:
    """Measures the margins that a chart needs in a room, and then makes its axes."""

    def __init__(self, page: Page, chart: ChartDescription, room: Room, size: float) -> None:
        self._page, self._chart, self._size = page, chart, size
        self.margins = np.zeros(4)
        """The left, bottom, right and top margin."""
        if chart.framed:
            name = size * LINE_HEIGHT + PAD
            width, height = room.width - 5 * size, room.height - 4 * size
            self._y = self._y_ticks(height, room.width / 4)
            left = self._y.depth + name * bool(chart.y.name)
            width = room.width - left - size
            if chart.keeps_shape:
                width = min(width, height * self.aspect)
            self._x = self._x_ticks(width, room.height / 4.5)
            overhangs = self._overhangs(width)
            bottom = self._x.depth + name * bool(chart.x.name)
            self.margins[:] = max(left, overhangs[0]), bottom, max(overhangs[1], 4), size / 2

    @property
    def aspect(self) -> float:
        """The width of the chart's cells over their height."""
        return self._chart.cells[0] / self._chart.cells[1] / 2

    def area_in(self, room: Room) -> Room:
        """Return the place of the data area, within the margins."""
        left, bottom, right, top = self.margins
        area = Room(room.left + left, room.bottom + bottom, room.right - right, room.top - top)
        width, height = area.width, area.height
        if self._chart.keeps_shape:
            width, height = min(width, height * self.aspect), min(height, width / self.aspect)
        elif not self._chart.framed:  # a small diagram is enlarged only as far as its type is
            columns, rows = self._chart.cells
            width = min(width, columns * 0.8 * self._size)
            height = min(height, rows * min(1.9 * self._size, 3.3 * width / columns))
        across, down = (area.width - width) / 2, (area.height - height) / 2
        return Room(area.left + across, area.bottom + down, area.right - across, area.top - down)

    def axes_at(self, area: Room) -> Axes:
        page, chart, size = self._page, self._chart, self._size
        axes = page.figure.add_axes(area.fractions(), facecolor="none")
        if chart.framed:
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[["left", "bottom"]].set(color=MUTED, linewidth=1.1)
            axes.tick_params(length=TICK_LENGTH, pad=PAD, width=1.1, colors=MUTED)
            slant: dict[str, Any] = {"rotation": SLANT, "ha": "right", "rotation_mode": "anchor"}
            x, y = self._x, self._y
            axes.set_xticks(x.cells, x.labels, size=x.size, **slant if x.slanted else {})
            axes.set_yticks(y.cells, y.labels, size=y.size)
            for write, name, room in (
                (axes.set_xlabel, chart.x.name, area.width),
                (axes.set_ylabel, chart.y.name, area.height + self.margins[3]),
            ):
                fitting = max(size * min(1, room / max(page.width_of(name, size), 1)), 0.75 * size)
                write(page.shortened(name, fitting, room), size=fitting, color=INK, labelpad=PAD)
        else:
            axes.set_axis_off()
        axes.set(xlim=(-0.5, chart.cells[0] - 0.5), ylim=(-0.5, chart.cells[1] - 0.5))
        return axes

    def _y_ticks(self, length: float, max_depth: float) -> _Ticks:
        cells, labels, gap = _spread(self._chart.y, self._chart.cells[1], length)
        size = max(min(0.9 * self._size, gap / 1.1), MIN_TICK_SIZE)
        stride = math.ceil(1.05 * size / gap)
        labels = [self._page.shortened(label, size, max_depth) for label in labels[::stride]]
        depth = max((self._page.width_of(label, size) for label in labels), default=0)
        return _Ticks(cells[::stride], labels, size, depth + TICK_LENGTH + PAD)

    def _x_ticks(self, length: float, max_depth: float) -> _Ticks:
        page, axis, size = self._page, self._chart.x, 0.9 * self._size
        cells, labels, gap = _spread(axis, self._chart.cells[0], length)
        labels = [page.shortened(label, size, length) for label in labels]
        needed = max((page.width_of(label, size) for label in labels), default=0) + 0.7 * size
        if len(labels) > MAX_NUMBERS and not axis.labels:
            stride = max(math.ceil(len(labels) / MAX_NUMBERS), math.ceil(needed / gap))
            start = _index_of_zero(axis) % stride
            cells, labels = cells[start:], labels[start:]
        elif needed <= gap / 0.8:
            size, stride = size * min(1, gap / needed), 1
        elif not axis.labels or needed < 4 * size:
            stride = math.ceil(needed / gap)
        else:
            rise = math.sin(math.radians(SLANT))
            size = max(min(0.85 * size, gap * rise / 1.1), MIN_TICK_SIZE)
            stride = math.ceil(size / (gap * rise))
            labels = [page.shortened(label, size, max_depth / rise) for label in labels[::stride]]
            depth = rise * max(page.width_of(label, size) for label in labels) + size
            return _Ticks(cells[::stride], labels, size, depth + TICK_LENGTH + PAD, slanted=True)
        return _Ticks(cells[::stride], labels[::stride], size, 1.1 * size + TICK_LENGTH + PAD)

    def _overhangs(self, length: float) -> tuple[float, float]:
        """Return how far the x axis's labels reach beyond its left and right end."""
        ticks, before, after = self._x, 0.0, 0.0
        for cell, label in zip(ticks.cells, ticks.labels, strict=True):
            at = (cell + 0.5) / self._chart.cells[0] * length
            width = self._page.width_of(label, ticks.size)
            reach = (0.9 * width, 0) if ticks.slanted else (width / 2, width / 2)
            before, after = max(before, reach[0] - at), max(after, at + reach[1] - length)
        return before, after


def _index_of_zero(axis: Axis) -> int:
    """Return which tick is the nearest to zero, so that those kept around it are round."""
    return int(np.argmin([abs(at) for at, _ in axis.ticks]))


def _spread(axis: Axis, n_cells: int, length: float) -> tuple[list[float], list[str], float]:
    """Return the ticks' cells and labels, and the least distance between two, in points."""
    cells = [(at - axis.low) / (axis.high - axis.low) * (n_cells - 1) for at, _ in axis.ticks]
    gap = float(np.abs(np.diff(cells)).min(initial=n_cells)) / n_cells * length
    return cells, [label for _, label in axis.ticks], max(gap, 0.1)
