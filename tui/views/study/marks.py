"""The curves and markers that the plots of studies share."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.studies.grid import format_value
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.chart import Chart
from ...plots.legend import MIN_LABEL_WIDTH
from ...plots.marks import LegendEntry
from ...plots.palette import Palette

FAILURES = ("diverged", "refused")


def draw_series(
    chart: Chart, x: Floats, y: Floats, index: int, label: str, *, take_turns: bool = False
) -> None:
    """Draw a line, with markers where there is room and arrows for values off the plot.

    With `take_turns`, neighbouring series mark different points, so neither hides the other.
    """
    style, symbol, order = chart.palette.colour(index), chart.palette.symbol, np.argsort(x)
    chart.line(x[order], y[order], style)
    stride = max(1 + 5 * len(x) // chart.columns, 1 + take_turns)
    marked = order[index % stride :: stride]
    chart.points(x[marked], y[marked], chart.palette.marker(index), style, label)
    fraction, half_cell = chart.y.fraction(y), 0.5 / (chart.rows - 1)
    for outside, edge, arrow in (
        (fraction > 1 + half_cell, 1, symbol("↑", "^")),
        (fraction < -half_cell, 0, symbol("↓", "v")),
    ):
        chart.points(x[outside], np.full(outside.sum(), chart.y.value(edge)), arrow, style)


def mark_failures(chart: Chart, x: Floats, rows: Sequence[ResultRow]) -> None:
    """Mark the rows that diverged or were refused, at the top of the plot."""
    for status in FAILURES:
        if (failed := np.array([row["status"] == status for row in rows], dtype=bool)).any():
            top = np.full(failed.sum(), chart.y.value(1))
            chart.points(x[failed], top, chart.palette.symbol("✗", "X"), chart.palette.bad, status)


def failure_legend(rows: Sequence[ResultRow], colours: Palette) -> list[LegendEntry]:
    """Return what `mark_failures` adds to a legend, for panels that share one."""
    seen = {row["status"] for row in rows}
    return [LegendEntry(colours.symbol("✗", "X"), colours.bad, s) for s in FAILURES if s in seen]


def mark_best(chart: Chart, x: float, y: float, value: object) -> None:
    """Mark the best row, and give its value in the legend, without a name that could cut it off."""
    label = f"best: {chart.x.name} {format_value(value)}"
    if len(label) > MIN_LABEL_WIDTH:
        label = f"best: {format_value(value)}"
    chart.points(x, y, chart.palette.symbol("★", "*"), chart.palette.strong, label)
