"""A chart without the empty cells that a terminal's whole rows and columns leave around it."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from ..plots.axis import Axis
from ..plots.marks import Boundaries, ChartDescription, Contours, Label, Mark, Shading
from .data_area import in_cells


def cropped(chart: ChartDescription) -> ChartDescription:
    """Crop a diagram of labels to its marks, and an axis of categories to them and its marks."""
    kinds = {type(mark) for mark in chart.marks}
    is_diagram = not chart.framed and Label in kinds
    if kinds & {Contours, Boundaries} or not (is_diagram or chart.x.labels or chart.y.labels):
        return chart
    places = np.vstack([np.empty((0, 2)), *(_corners(chart, mark) for mark in chart.marks)])
    places = places[~np.isnan(places).any(axis=1)]
    (x, across), (y, up) = (
        _cropped(axis, n_cells, places[:, index], is_diagram)
        for index, (axis, n_cells) in enumerate(zip((chart.x, chart.y), chart.cells, strict=True))
    )
    if (len(across), len(up)) == chart.cells and not is_diagram:
        return chart

    def part_of(shading: Shading) -> Shading:
        detail = max(shading.levels.shape[1] // chart.cells[0], 1)
        levels = _by_half_cell(chart, shading, detail)[::-1]
        levels = levels[2 * detail * up.start : 2 * detail * up.stop][::-1]
        return replace(shading, levels=levels[:, detail * across.start : detail * across.stop])

    return replace(
        chart,
        x=x,
        y=y,
        marks=tuple(part_of(mark) if isinstance(mark, Shading) else mark for mark in chart.marks),
        cells=(len(across), len(up)),
        keeps_shape=chart.keeps_shape and (chart.framed or Shading in kinds),
    )


def _cropped(axis: Axis, n_cells: int, used: Floats, is_diagram: bool) -> tuple[Axis, range]:
    """Return the axis of the cells that are kept, and their range."""
    if axis.labels:
        used = np.append(used, axis.fraction([-0.5, len(axis.labels) - 0.5]) * (n_cells - 1))
    if not (len(used) and (is_diagram or axis.labels)):
        return axis, range(n_cells)
    first = int(np.clip(np.floor(used.min() + 0.51), 0, n_cells - 2))
    last = int(np.clip(np.ceil(used.max() - 0.51), first + 1, n_cells - 1))
    per_cell = (axis.high - axis.low) / (n_cells - 1)
    kept = replace(axis, low=axis.low + first * per_cell, high=axis.low + last * per_cell)
    return kept, range(first, last + 1)


def _corners(chart: ChartDescription, mark: Mark) -> Floats:
    """Return places, in cells, that span a mark."""
    if isinstance(mark, Contours | Boundaries):
        return np.empty((0, 2))
    if isinstance(mark, Shading):
        is_filled = np.array([bool(shade.background) for shade in mark.shades])
        rows, columns = np.nonzero(is_filled[_by_half_cell(chart, mark)][::-1])
        return np.column_stack([columns, rows // 2]).astype(np.float64)
    places = in_cells(chart, np.ravel(mark.x), np.ravel(mark.y))
    if isinstance(mark, Label):
        width = max(map(len, mark.lines), default=1) - 1 + 2 * mark.boxed
        before = width * {"left": 0, "centre": 0.5, "right": 1}[mark.align]
        places = places + np.array([[-before, 0], [width - before, 1 - len(mark.lines)]])
    return places


def _by_half_cell(chart: ChartDescription, shading: Shading, detail: int = 1) -> Ints:
    """Return the level of each half of each cell, top row first, or of a grid so much finer."""
    down, across = (
        (2 * np.arange(wanted) + 1) * known // (2 * wanted)
        for wanted, known in zip(
            (2 * detail * chart.cells[1], detail * chart.cells[0]),
            shading.levels.shape,
            strict=True,
        )
    )
    levels: Ints = shading.levels[np.ix_(down, across)]
    return levels
