"""Which cells the points and the lines take, and whether the points would hide the lines."""

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats, Ints

from ...plots.axis import to_cells
from ...plots.chart import Chart
from ..context import ViewContext

Mask = NDArray[np.bool_]

MAX_COVERED = 0.65  # of a line's cells, under markers
MAX_COVERED_WIDTHS = 0.7  # the same cells, as a fraction of the plot's width
MIN_CROWD = 25  # fewer points than this always keep their markers


def cells_at(chart: Chart, x: Floats, y: Floats) -> tuple[Ints, Ints, Mask]:
    """Return each point's row from the top and its column, and whether it lies on the plot."""
    across, up = (
        np.nan_to_num(np.clip(fractions, -2, 3), nan=-2)
        for fractions in (chart.x.fraction(x), chart.y.fraction(y))
    )
    rows, columns = chart.rows - 1 - to_cells(up, chart.rows), to_cells(across, chart.columns)
    inside = (rows >= 0) & (rows < chart.rows) & (columns >= 0) & (columns < chart.columns)
    return rows * inside, columns * inside, inside


def cells_under(chart: Chart, x: Floats, y: Floats) -> Mask:
    """Mask the cells that hold any of these points."""
    rows, columns, inside = cells_at(chart, x, y)
    mask = np.zeros((chart.rows, chart.columns), bool)
    mask[rows[inside], columns[inside]] = True
    return mask


def segments(starts: Floats, ends: Floats) -> Floats:
    """Return one coordinate of a line that NaN breaks into separate segments."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def is_crowded(chart: Chart, context: ViewContext, x: Floats, y: Floats, lines: Mask) -> bool:
    """Return whether markers at these points would cover too much of the model's lines."""
    if len(x) < MIN_CROWD:
        return False
    if context.options.is_panel:  # runs side by side must look alike, whatever their lines
        return len(x) > chart.columns * (3 if context.model.target.categories else 1.5)
    covered = (cells_under(chart, x, y) & lines).sum()
    # A long, winding boundary is lost long before most of it is covered.
    limit = min(MAX_COVERED * lines.sum(), MAX_COVERED_WIDTHS * chart.columns)
    if len(x) > chart.rows * chart.columns / 2:  # such a crowd leaves no gaps to follow it by
        limit /= 2
    last = context.cached("crowded", (chart.rows, chart.columns), lambda: [False])
    # While the model moves, dots stay until the crowding has clearly gone, or they would flicker.
    last[0] = bool(covered > (limit / 2 if last[0] and context.run.ending is None else limit))
    return last[0]


def dodge(chart: Chart, x: Floats, y: Floats) -> Floats:
    """Return x, with each point whose cell an earlier one took moved to a free cell beside it."""
    rows, columns, inside = cells_at(chart, x, y)
    exact = chart.x.fraction(x) * (chart.columns - 1)
    cells = list(zip(rows.tolist(), columns.tolist(), strict=True))
    owners = {cells[index]: index for index in np.flatnonzero(inside)[::-1].tolist()}
    moved = x.copy()
    for index in np.flatnonzero(inside).tolist():
        row, column = cells[index]
        nearer = 1 if exact[index] >= column else -1
        for other in (column, column + nearer, column - nearer):
            if 0 <= other < chart.columns and owners.setdefault((row, other), index) == index:
                if other != column:  # just over the cell's edge, to move it as little as can be
                    edge = column + 0.51 * (other - column)
                    moved[index] = chart.x.value(edge / (chart.columns - 1))
                break
    return moved
