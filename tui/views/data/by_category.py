"""A row for each category of one column, showing another column's mean or classes."""

import numpy as np

from ...plots.axis import Axis
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from ..row_chart import RowChart, from_zero, plot_rows
from .bins import category_groups
from .picture import percent
from .values import ColumnData

MAX_CATEGORIES = 30
MAX_CLASSES = 5  # as many as have a marker of their own


def means_by_category(
    grouping: ColumnData, measured: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the mean and the quartiles of a numeric column in each category, the highest first."""
    labels, groups = category_groups(grouping, min(plot_rows(layout, height), MAX_CATEGORIES))
    is_known = ~np.isnan(measured.values)
    parts = [(label, measured.values[is_known & (groups == i)]) for i, label in enumerate(labels)]
    parts = [(label, values) for label, values in parts if len(values)]
    parts.sort(key=lambda part: (part[0] not in grouping.categories, -part[1].mean()))
    means = np.array([values.mean() for _, values in parts])
    quartiles = np.array([np.quantile(values, [0.25, 0.75]) for _, values in parts])
    x = measured.axis(means, quartiles, pad=0.02)
    rows = RowChart(layout, height, x, [label for label, _ in parts], grouping.name)
    chart, colours = rows.chart, rows.chart.palette
    chart.points(means, rows.y, colours.marker(1), colours.colour(1), "mean")
    for ends, y in zip(quartiles, rows.y, strict=True):
        chart.line(ends, y, colours.accent, "quartiles", ruled=True)
    return chart.render(f"{measured.name} by {grouping.name}")


def class_fractions(
    column: ColumnData, target: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    """Draw what percentage of each category's rows is in each class."""
    labels, groups = category_groups(column, min(plot_rows(layout, height), MAX_CATEGORIES))
    is_binary = len(target.categories) == 2
    names, classes = category_groups(target, MAX_CLASSES)
    if is_binary:
        names, classes = list(target.categories), target.values.astype(np.int64)
    counts = np.zeros((len(labels), len(names)))
    np.add.at(counts, (groups, classes), 1)
    fractions = counts / counts.sum(axis=1, keepdims=True)
    title, everything = f"{target.name} by {column.name}", np.arange(len(labels))
    if is_binary:
        texts, lengths = [percent(each) for each in fractions[:, 1]], 100 * fractions[:, 1]
        rows = RowChart(layout, height, from_zero("% of rows", lengths), labels, texts=texts)
        rows.bars(everything, 0, lengths, rows.chart.palette.colour(1), target.class_label(1))
        for row, length in enumerate(lengths):
            rows.write(row, length)
        return rows.chart.render(title)

    rows = RowChart(layout, height, Axis(0, 100, "% of rows"), labels)
    chart, colours, ends = rows.chart, rows.chart.palette, 100 * fractions.cumsum(axis=1)
    starts = ends - 100 * fractions
    for index, name in enumerate(names):
        code = target.categories.index(name) if name in target.categories else None
        style = colours.muted if code is None else colours.colour(code)
        # Among more classes than markers, those of the most frequent could be the same.
        has_own_marker = code is not None and len(target.categories) <= MAX_CLASSES
        marker = colours.marker(target.categories.index(name) if has_own_marker else index)
        rows.bars(everything, starts[:, index], ends[:, index], style, max_cells=1)
        # A marker starts each part, so that the parts can be told apart without colour.
        is_wide = ends[:, index] - starts[:, index] > rows.cell_width / 2
        chart.points(
            starts[is_wide, index],
            rows.y[is_wide],
            marker,
            style,
            name if code is None else target.class_label(code),
        )
    return chart.render(title)
