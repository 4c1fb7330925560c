"""The relation pane: the selected column against the target."""

from dataclasses import replace

import numpy as np

from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.solvers.common.data import Floats, Ints

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from ..context import ViewContext
from ..sampling import sample_rows
from .bins import category_counts
from .by_category import MAX_CLASSES, class_fractions, means_by_category
from .picture import column_picture
from .values import ColumnData, without_outliers

MAX_POINTS = 5000
MAX_BINS = 12
MIN_BIN_ROWS = 10


def relation_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the target against the selected column, or if that is the target, against the row."""
    return column_picture(_relation, "z: rows", context, width, height)


def _relation(
    column: ColumnData, target: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    if column is target:  # this shows whether the table is sorted, or drifts
        numbers = np.arange(1.0, len(target.values) + 1)
        column = ColumnData(ColumnReport("row", "number", "feature"), numbers)
    if column.categories:
        draw = class_fractions if target.categories else means_by_category
        return draw(column, target, layout, height)
    if np.count_nonzero(category_counts(target) if target.categories else 0) > MAX_CLASSES:
        return means_by_category(target, column, layout, height)
    return (_class_curves if target.categories else _scatter)(column, target, layout, height)


def _scatter(
    column: ColumnData, target: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    x, y = column.known, target.values[~np.isnan(column.values)]
    across, up = column.axis(without_outliers(x)), target.axis(without_outliers(y))
    chart = Chart(layout.terminal, layout.width, height, across, up)
    colours, shown = chart.palette, sample_rows(len(x), MAX_POINTS)
    is_sample = len(shown) < len(x)
    label = f"{len(shown):,} of the rows" if is_sample else "rows"
    chart.points(x[shown], y[shown], "", colours.accent, label)
    centres, means = binned_means(x, y[:, None], min(MAX_BINS, chart.columns // 4))
    chart.line(centres, means[:, 0], colours.colour(1))
    chart.points(centres, means[:, 0], colours.marker(1), colours.colour(1), "mean")
    with np.errstate(all="ignore"):
        r = np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else np.nan
    title = f"{target.name} against {column.name}"
    inside = (abs(chart.x.fraction(x) - 0.5) < 0.55) & (abs(chart.y.fraction(y) - 0.5) < 0.6)
    n_outside = np.count_nonzero(~inside)
    figures = [f"r = {r:.3f}"] * bool(np.isfinite(r)) + [f"{n_outside:,} not drawn"] * bool(
        n_outside
    )
    return chart.render(title, " · ".join(figures))


def _class_curves(
    column: ColumnData, target: ColumnData, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the percentage of each class among rows with similar values."""
    x, y = column.known, target.values[~np.isnan(column.values)]
    codes = np.flatnonzero(category_counts(target)).tolist()
    centres, means = binned_means(x, y[:, None] == codes, min(MAX_BINS, layout.width // 5))
    names = [target.class_label(code) for code in codes]
    across = column.axis(centres if len(centres) > 1 else x)
    across = replace(across, whole=across.whole and across.high - across.low > 1)
    chart = Chart(layout.terminal, layout.width, height, across, Axis(0, 100, "% of rows"), names)
    colours = chart.palette
    for code, name, fractions in zip(codes, names, means.T, strict=True):
        chart.line(centres, 100 * fractions, colours.colour(code))
        chart.points(centres, 100 * fractions, colours.marker(code), colours.colour(code), name)
    return chart.render(f"{target.name} against {column.name}")


def binned_means(x: Floats, columns: Floats, max_bins: int) -> tuple[Floats, Floats]:
    """Return the median of x, and the mean of each column, in bins of about equally many rows."""
    groups = _quantile_groups(x, max(max_bins, 2))
    members = [groups == group for group in np.unique(groups)]
    centres = np.array([np.median(x[rows]) for rows in members])
    return centres, np.array([columns[rows].mean(axis=0) for rows in members])


def _quantile_groups(x: Floats, max_bins: int) -> Ints:
    """Number each value's bin. Equal values share one, and a few distinct ones each have one."""
    distinct, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(distinct) <= min(max_bins, len(x) / 3):
        return codes
    middles = (np.cumsum(counts) - counts / 2) / len(x)
    n_bins = min(max_bins, max(len(x) // MIN_BIN_ROWS, 2))
    return (middles * n_bins).astype(np.int64)[codes]
