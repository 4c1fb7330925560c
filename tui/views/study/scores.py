"""Cross-validated scores, by fold or over the keys of a grid."""

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value, varying_keys

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import Shade
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, score_axis, values_of
from .heat_map import heat_map
from .marks import draw_series, mark_best, mark_failures
from .ranking import ranking

SETS = ("train", "validation")


def folds(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw each fold's scores, with their mean and standard deviation or the pooled score."""
    rows, metric = result.rows, result.metric
    x, (train, validation) = (
        values_of(rows, "fold"),
        (values_of(rows, f"{s}.{metric}") for s in SETS),
    )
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
    colours = chart.palette
    for index, name in enumerate(SETS):
        chart.add_legend(colours.marker(index), colours.colour(index), name)
    if band:
        _, heights = chart.grid(chart.rows, chart.columns)
        inside = (band[0] <= heights) & (heights <= band[1])
        levels = np.repeat(inside[:, None], chart.columns, axis=1).astype(np.int64)
        if (shade := colours.region(1, 0)).background:
            chart.shade(levels, [Shade(), shade])
        else:
            for edge in band:
                chart.line([chart.x.low, chart.x.high], [edge, edge], colours.faint, dashed=True)
        label = f"mean {number(sum(band) / 2, 3)} ± {number((band[1] - band[0]) / 2, 2)}"
        chart.line([chart.x.low, chart.x.high], [sum(band) / 2] * 2, colours.colour(1), label)
    elif is_pooled and mean is not None:
        label = f"pooled {number(mean, 3)}"
        chart.line([chart.x.low, chart.x.high], [mean] * 2, colours.colour(1), label)
    for index, scores in enumerate((train, validation)):
        beside = x + 0.25 * (index - 0.5)
        chart.points(beside, scores, colours.marker(index), colours.colour(index))
    mark_failures(chart, x, rows)
    return chart.render(title)


def scores_by_key(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw the scores as curves or a ranking for one key, or a heat map for more."""
    keys = [SweptParameter(key, result.grid[key]) for key in varying_keys(result.grid)]
    if len(keys) == 1 and (keys[0].numeric or result.kind != "search"):
        return _curves(result, keys[0], title, layout, height)
    if len(keys) == 1:
        key, metric = keys[0].key, result.metric
        entries = [
            (format_value(r[key]), r[f"validation.{metric}"], r["status"]) for r in result.rows
        ]
        name = f"cross-validated {metric_name(metric)}, by {key}"
        return ranking(title, name, entries, metric in LOWER_IS_BETTER, layout, height)
    return heat_map(result, keys, title, layout, height)


def _curves(
    result: StudyResult, swept: SweptParameter, title: str, layout: TextLayout, height: int
) -> PaneContent:
    rows, metric = result.rows, result.metric
    x, scores = swept.positions(rows), [values_of(rows, f"{name}.{metric}") for name in SETS]
    axis = swept.axis
    if result.kind == "learning-curve":
        axis = Axis(0, 1.02 * max(swept.values), "training rows", whole=True)
    chart = Chart(
        layout.terminal,
        layout.width,
        height,
        axis,
        score_axis(metric_name(metric), metric, *scores),
    )
    order = np.argsort(x)
    chart.line(x[order], scores[0][order], chart.palette.colour(0), "train")
    draw_series(chart, x, scores[1], 1, "validation")
    if (best := result.best) is not None:
        mark_best(chart, x[best], scores[1][best], rows[best][swept.key])
    mark_failures(chart, x, rows)
    return chart.render(title)
