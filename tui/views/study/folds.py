"""Cross-validation: which rows each fold holds out, and how it scores."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.result import FoldPartition
from fitscope.solvers.studies.scores import format_score

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import LegendEntry, Shade
from ...plots.palette import palette
from ...plots.panels import panels
from ...plots.text_layout import TextLayout
from ..row_chart import RowChart, from_zero, plot_rows
from .axes import SETS, score_axis, score_text, values_of
from .marks import FAILURES, mark_failures

MAX_DRAWN_FOLDS = 20
MIN_PARTITION_WIDTH = 50


def folds(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw the partition beside each fold's score, or if the folds are too many, the scores."""
    room = min(plot_rows(layout, height - 1, legend=False), MAX_DRAWN_FOLDS)
    if result.partition is None or result.total > room or layout.width < MIN_PARTITION_WIDTH:
        return _scores(result, layout, height).render(title, _caption(result))
    colours = palette(layout.terminal)
    legend = [
        LegendEntry(colours.bar_sample, colours.colour(1), "held out"),
        LegendEntry(colours.line_sample(), colours.colour(0), "train"),
    ]
    heading = "Rows"
    # The legend gives up its row if the folds then fit, or can have a blank row between them.
    if plot_rows(layout, height - 2, legend=False) in (result.total - 1, 2 * result.total):
        heading += ": " + ", ".join(f"{sample} {label}" for sample, _, label in legend)
        legend = []
    grid = [
        partial(_partition, result.partition, heading, layout),
        partial(_score_bars, result, layout),
    ]
    drawn = panels(title, [grid], layout, height, legend=legend)
    return replace(drawn, caption=_caption(result))


def _caption(result: StudyResult) -> str:
    mean, name = result.summary.get(f"validation.{result.metric}"), metric_name(result.metric)
    if mean is None:
        return ""
    if result.summary.get("pooled"):
        return f"{name} {format_score(mean)}, pooled over all held-out rows"
    spread = format_score(result.summary.get("spread"))
    return f"{name}: mean {format_score(mean)} ± {spread} (standard deviation)"


def _partition(
    partition: FoldPartition, title: str, layout: TextLayout, width: int, height: int
) -> PaneContent:
    """Draw a row for each fold, over the table's rows in the order of their folds."""
    edges, k = np.cumsum([0, *partition.sizes]), len(partition.sizes)
    in_order = "rows, by fold" if partition.stratified else "rows, in order"
    x = Axis(0, int(edges[-1]), "rows, shuffled" if partition.shuffled else in_order, whole=True)
    labels = [f"fold {fold + 1}" for fold in range(k)]
    rows = RowChart(replace(layout, width=width), height, x, labels, legend=False)
    chart, margin = rows.chart, rows.cell_width
    for fold, y in enumerate(rows.y):
        for start, end in ((0, edges[fold] - margin), (edges[fold + 1] + margin, edges[-1])):
            if start < end:
                chart.line([start, end], [y, y], chart.palette.colour(0), ruled=True)
    rows.bars(np.arange(k), edges[:-1], edges[1:], chart.palette.colour(1))
    return chart.render(title)


def _score_bars(result: StudyResult, layout: TextLayout, width: int, height: int) -> PaneContent:
    key, k = f"validation.{result.metric}", result.total
    scores, texts = np.full(k, np.nan), [""] * k
    for row in result.rows:
        failure = row["status"] if row["status"] in FAILURES else "undefined"
        texts[row["fold"] - 1] = failure if row[key] is None else score_text(row[key])
        scores[row["fold"] - 1] = np.nan if row[key] is None else row[key]
    labels, name = [str(fold + 1) for fold in range(k)], metric_name(result.metric)
    rows = RowChart(
        replace(layout, width=width),
        height,
        from_zero("", scores),
        labels,
        texts=texts,
        legend=False,
    )
    colours = rows.chart.palette
    rows.bars(np.arange(k), 0, scores, colours.colour(1))
    for fold, score in enumerate(scores):
        rows.write(fold, np.nan_to_num(score), colours.bad if np.isnan(score) else "")
    return rows.chart.render(f"{name} on the held-out rows")


def _scores(result: StudyResult, layout: TextLayout, height: int) -> Chart:
    """Plot each fold's scores, with their mean and standard deviation or the pooled score."""
    rows, metric = result.rows, result.metric
    x = values_of(rows, "fold")
    train, validation = (values_of(rows, f"{name}.{metric}") for name in SETS)
    mean, deviation = (result.summary.get(key) for key in (f"validation.{metric}", "spread"))
    is_pooled = result.summary.get("pooled")
    band = (
        []
        if is_pooled or mean is None or deviation is None
        else [mean - deviation, mean + deviation]
    )
    # Every fold stays on the plot, since it is there to show their variation.
    everything = np.concatenate([train, validation, [mean] if is_pooled else band[1:]])
    y = score_axis(metric_name(metric), metric, everything, everything[:0])
    chart = Chart(
        layout.terminal, layout.width, height, Axis(0.5, result.total + 0.5, "fold", whole=True), y
    )
    colours, ends = chart.palette, [chart.x.low, chart.x.high]
    for index, (name, scores) in enumerate(zip(SETS, (train, validation), strict=True)):
        beside = x + 0.25 * (index - 0.5)
        chart.points(beside, scores, colours.marker(index), colours.colour(index), name)
    if band and (shade := colours.region(1, 0)).background:
        _, heights = chart.grid(*chart.pixel_shape)
        inside = (band[0] <= heights) & (heights <= band[1])
        chart.shade(inside[:, None].astype(np.int64), [Shade(), shade])
    else:
        for edge in band:
            chart.line(ends, edge, colours.faint, dashed=True)
    if mean is not None:
        chart.line(ends, mean, colours.strong, "pooled" if is_pooled else "mean")
    mark_failures(chart, x, rows)
    return chart
