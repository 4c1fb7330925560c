"""The bias-variance decomposition, with the fits to many samples behind it."""

from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value, varying_keys
from fitscope.solvers.studies.result import PredictionCurves

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.palette import palette
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, lowest, values_of
from .marks import draw_series, mark_best, mark_failures
from .panels import legend, padded_pane, side_by_side

MIN_HEIGHT_FOR_TWO_ROWS = 20
PANEL_WIDTH = 24
TRUTH_COLOUR = 1


def bias_and_variance(
    result: StudyResult, title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the decomposition, and if there is room, the fits at a few of its values."""
    key = varying_keys(result.grid)[0]
    parts = partial(_decomposition, result, key, title, layout)
    drawable = {index: curves for index, curves in enumerate(result.prediction_curves) if curves}
    best = result.best
    if best is None or best not in drawable or layout.width < 2 * PANEL_WIDTH:
        return parts(height, layout.width)

    def fits(index: int, rows: int, width: int, *, with_legend: bool = False) -> PaneContent:
        name = f"{key.split('.')[-1]} {format_value(result.rows[index][key])}"
        name += ", the best" * (index == best and not with_legend)
        return _fits(
            drawable[index],
            name,
            TextLayout(layout.terminal, width),
            rows,
            with_legend=with_legend,
        )

    if height < MIN_HEIGHT_FOR_TWO_ROWS:
        panels = [partial(fits, best, height, with_legend=True), partial(parts, height)]
        return padded_pane(title, side_by_side(panels, layout), layout, height)
    first, last = min(drawable), max(drawable)
    middle = best if first < best < last else list(drawable)[len(drawable) // 2]
    shown = sorted({first, middle, last})[: layout.width // PANEL_WIDTH]
    upper = height // 2 - 1
    rows = [
        _legend(drawable[best], layout),
        *side_by_side([partial(fits, i, upper) for i in shown], layout),
    ]
    return padded_pane(
        title, [*rows, *parts(height - len(rows), layout.width).rows], layout, height
    )


def _decomposition(
    result: StudyResult, key: str, title: str, layout: TextLayout, height: int, width: int
) -> PaneContent:
    rows, swept = result.rows, SweptParameter(key, result.grid[key])
    x, error, bias2 = swept.positions(rows), values_of(rows, "error"), values_of(rows, "bias2")
    ceiling = max(3 * lowest(error), 1.1 * lowest(error[:1] * (2 * bias2[:1] > error[:1])))
    name = metric_name(result.metric) if width >= 50 else ""
    y = Axis(0, 1.08 * spanning("", np.minimum(error, ceiling or np.inf), [0]).high, name)
    if np.mean(error > y.high) > 0.5:
        y = spanning(name, error, [lowest(error) / 100], log=True, pad=0.03)
    chart = Chart(layout.terminal, width, height, swept.axis_within(width), y)
    colours, noise = chart.palette, values_of(rows, "noise")
    is_known = bool(np.isfinite(noise).any())
    series = (
        (0, "bias²" if is_known else "bias²+noise", bias2),
        (2, "variance", values_of(rows, "variance")),
        (3, "error", error),
    )
    for index, label, _ in series:
        chart.add_legend(colours.marker(index), colours.colour(index), label)
    if is_known:
        chart.line(np.sort(x), noise[np.argsort(x)], colours.muted, "noise", dashed=True)
    for index, _, values in series:
        draw_series(chart, x, values, index, "")
    if (best := result.best) is not None:
        mark_best(chart, x[best], error[best], rows[best][key])
    mark_failures(chart, x, rows)
    return chart.render(title)


def _fits(
    curves: PredictionCurves, name: str, layout: TextLayout, height: int, *, with_legend: bool
) -> PaneContent:
    y = spanning(name, curves.sample[1], pad=0.05)
    chart = Chart(layout.terminal, layout.width, height, spanning(curves.x_name, curves.x), y)
    colours = chart.palette
    # Fewer in a small plot, where more would fill it solid.
    for fit in curves.fits[: max(5, chart.rows)]:
        chart.line(curves.x, fit, _fit_style(layout))
    if curves.truth is None:
        chart.points(
            *curves.sample,
            colours.symbol("·", "."),
            colours.colour(TRUTH_COLOUR),
            "rows" * with_legend,
        )
    chart.line(curves.x, curves.mean, colours.strong, "mean" * with_legend)
    if curves.truth is not None:
        chart.line(
            curves.x, curves.truth, colours.colour(TRUTH_COLOUR), "truth" * with_legend, dashed=True
        )
    return chart.render(name)


def _fit_style(layout: TextLayout) -> str:
    colours = palette(layout.terminal)
    can_blend = layout.terminal.colours == "truecolor"
    return colours.tint(colours.accent, 0.5) if can_blend else colours.faint


def _legend(curves: PredictionCurves, layout: TextLayout) -> Row:
    colours = palette(layout.terminal)
    is_known = curves.truth is not None
    sample = colours.line_sample(dashed=True) if is_known else colours.symbol("·", ".")
    entries = (
        (colours.line_sample(), _fit_style(layout), "a fit to each sample"),
        (colours.line_sample(), colours.strong, "their mean"),
        (sample, colours.colour(TRUTH_COLOUR), "the truth" if is_known else "rows"),
    )
    return legend(curves.y_name, entries, layout)
