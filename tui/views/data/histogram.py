"""The histogram pane: how the selected column's values are distributed."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.common.formatting import count, number

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.palette import palette
from ...plots.text import width_of
from ...plots.text_layout import GAP, TextLayout
from ..context import ViewContext
from ..row_chart import RowChart, from_zero, plot_rows
from .bins import Bins, bins_for, category_groups
from .picture import column_picture, percent
from .values import ColumnData, without_outliers

MIN_CLASS_ROWS = 3
MAX_BARS = 30
MAX_BINS = 80


def histogram_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the selected column's histogram under its summary, or a bar for each category."""
    return column_picture(_histogram, "z: relation, rows", context, width, height)


def _histogram(
    column: ColumnData, target: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    if column.categories:
        return _category_bars(column, layout, height)
    inner = without_outliers(column.known)
    bins = bins_for(inner, min(max(layout.width - 8, 2), MAX_BINS), dates=column.is_date)
    counts = bins.counts(column.known)
    summary = _summary(column, len(column.known) - int(counts.sum()), layout)[
        : max(height // 3, height - 10)
    ]
    height -= len(summary)
    x = column.axis(bins.edges)
    if 0 < MIN_CLASS_ROWS * len(target.categories) <= plot_rows(layout, height, legend=False):
        chart = _by_class(column, target, bins, x, layout, height)
        drawn = chart.render(f"{column.name}, by {target.name}")
    else:
        chart = Chart(
            layout.terminal, layout.width, height, x, from_zero("rows", counts, whole=True)
        )
        _draw_bins(chart, bins, 0, counts, chart.palette.accent)
        drawn = chart.render(column.name)
    return replace(drawn, rows=(*summary, *drawn.rows))


def _draw_bins(chart: Chart, bins: Bins, base: float, heights: Floats | Ints, style: str) -> None:
    cells = bins.width / (chart.x.high - chart.x.low) * chart.columns
    inset = 0.15 * bins.width * (bins.is_discrete and cells >= 3)
    across = np.column_stack([bins.edges[:-1] + inset, bins.edges[1:] - inset])
    chart.bars(across, np.column_stack([np.full(bins.count, base), base + heights]), style)


def _by_class(
    column: ColumnData, target: ColumnData, bins: Bins, x: Axis, layout: TextLayout, height: int
) -> Chart:
    """Draw a histogram for each class, one above another. Each is scaled to its tallest bar."""
    n_classes, n_rows = len(target.categories), plot_rows(layout, height, legend=False)
    pitch = n_rows // n_classes
    y = Axis(0, (n_rows - 1) / pitch, target.name, labels=target.categories[::-1])
    chart = Chart(layout.terminal, layout.width, height, x, y, legend=False)
    for code in range(n_classes):
        values = column.values[target.values == code]
        counts, line = bins.counts(values), n_classes - 1 - code
        heights, style = counts / max(counts.max(), 1), chart.palette.colour(code)
        # The count goes in the upper corner that the bars leave freer.
        third = max(bins.count // 3, 1)
        left, right = heights[:third].max(), heights[-third:].max()
        is_left, spare = left < right, 1 if min(left, right) > 1 - 1 / pitch else 0.5
        _draw_bins(chart, bins, line - 0.49 / pitch, heights * (1 - spare / pitch), style)
        chart.text(
            chart.x.value(0 if is_left else 1),
            line + 1 - 1 / pitch,
            count(int(counts.sum()), "row"),
            chart.palette.muted,
            align="left" if is_left else "right",
        )
    return chart


def _summary(column: ColumnData, n_outliers: int, layout: TextLayout) -> list[Row]:
    """Lay out the column's statistics. The standard deviation divides by n − 1."""
    values, colours = column.known, palette(layout.terminal)
    low, first, median, third, high = map(column.text, np.quantile(values, [0, 0.25, 0.5, 0.75, 1]))
    unit = " days" * column.is_date + " min" * column.is_time
    n_missing = len(column.values) - len(values)

    def interval(name: str, start: str, end: str) -> dict[str, str]:
        if len(f"{name} {start} to {end}") <= layout.width:
            return {name: f"{start} to {end}"}
        return {f"{name} from": start, f"{name} to": end}

    figures = {
        "mean": column.text(values.mean()),
        "median": median,
        "sd": number(values.std(ddof=1)) + unit if len(values) > 1 else "",
        **interval("quartiles", first, third),
        **interval("range", low, high),
        "missing": f"{n_missing:,}" * bool(n_missing),
        "outliers not drawn": f"{n_outliers:,}" * bool(n_outliers),
    }
    rows: list[Row] = []
    for name, value in figures.items():
        if value:
            entry = (f"{name} ", colours.muted), (layout.text(value), "")
            room = (i for i, row in enumerate(rows) if width_of(row + entry) + GAP <= layout.width)
            if (index := next(room, None)) is None:
                rows.append(entry)
            else:
                rows[index] += ((" " * GAP, ""), *entry)
    return rows


def _category_bars(column: ColumnData, layout: TextLayout, height: int) -> PaneContent:
    labels, groups = category_groups(column, min(plot_rows(layout, height, legend=False), MAX_BARS))
    counts = np.bincount(groups, minlength=len(labels))
    texts = [f"{n:,} ({percent(n / len(groups))})" for n in counts]
    x = from_zero("rows", counts, whole=True)
    rows = RowChart(layout, height, x, labels, texts=texts, legend=False)
    colours = rows.chart.palette
    for row, label in enumerate(labels):
        style = colours.accent if label in column.categories else colours.muted
        if column.report.role == "target" and label in column.categories:
            style = colours.colour(column.categories.index(label))
        rows.bars(row, 0, counts[row], style)
        rows.write(row, counts[row])
    return rows.chart.render(column.name)
