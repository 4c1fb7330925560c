"""The curves and markers that the plots of studies share."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.studies.grid import format_value
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.chart import Chart


def draw_series(chart: Chart, x: Floats, y: Floats, index: int, label: str) -> None:
    """Draw a line, with markers where there is room and arrows for values off the plot."""
    style, symbol, order = chart.palette.colour(index), chart.palette.symbol, np.argsort(x)
    chart.line(x[order], y[order], style)
    stride = 1 + 5 * len(x) // chart.columns
    marked = order[index % stride :: stride]
    chart.points(x[marked], y[marked], chart.palette.marker(index), style, label)
    fraction = chart.y.fraction(y)
    for outside, edge, arrow in (
        (fraction > 1, 1, symbol("↑", "^")),
        (fraction < 0, 0, symbol("↓", "v")),
    ):
        chart.points(x[outside], np.full(outside.sum(), chart.y.value(edge)), arrow, style)


def mark_failures(chart: Chart, x: Floats, rows: Sequence[ResultRow]) -> None:
    """Mark the rows that diverged or were refused, at the top of the plot."""
    for status in ("diverged", "refused"):
        if (failed := np.array([row["status"] == status for row in rows], dtype=bool)).any():
            top = np.full(failed.sum(), chart.y.value(1))
            chart.points(x[failed], top, chart.palette.symbol("✗", "X"), chart.palette.bad, status)


def mark_best(chart: Chart, x: float, y: float, value: object) -> None:
    """Mark the best row, and name its value in the legend."""
    chart.points(
        x, y, chart.palette.symbol("★", "*"), chart.palette.strong, f"best: {format_value(value)}"
    )
