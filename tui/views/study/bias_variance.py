"""Many fits over each other, and their error in its parts."""

from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.result import PredictionCurves
from fitscope.solvers.studies.setup import format_value, varying_keys

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.palette import palette
from ...plots.text_layout import TextLayout
from .axes import (
    SweptParameter,
    across,
    column,
    filled,
    legend,
    lowest,
    mark_best,
    mark_failures,
    trace,
)

TWO_STOREYS = 20
PANEL_WIDTH = 24
TRUTH = 1  # its colour


def bias_and_variance(
    result: StudyResult, title: str, page: TextLayout, height: int
) -> PaneContent:
    """With room, the fits of the first, best and last value stand above the error's parts."""
    key = varying_keys(result.grid)[0]
    parts = partial(_parts, result, key, title, page)
    fans = {index: fan for index, fan in enumerate(result.prediction_curves) if fan}
    best = result.best
    if best is None or best not in fans or page.width < 2 * PANEL_WIDTH:
        return parts(height, page.width)

    def fits(index: int, rows: int, width: int, *, keyed: bool = False) -> PaneContent:
        name = f"{key.split('.')[-1]} {format_value(result.rows[index][key])}"
        name += ", the best" * (index == best and not keyed)
        return _fits(fans[index], name, TextLayout(page.terminal, width), rows, keyed=keyed)

    if height < TWO_STOREYS:
        panels = [partial(fits, best, height, keyed=True), partial(parts, height)]
        return filled(title, across(panels, page), page, height)
    first, last = min(fans), max(fans)
    middle = best if first < best < last else list(fans)[len(fans) // 2]
    shown = sorted({first, middle, last})[: page.width // PANEL_WIDTH]
    upper = height // 2 - 1
    rows = [_legend(fans[best], page), *across([partial(fits, i, upper) for i in shown], page)]
    return filled(title, [*rows, *parts(height - len(rows), page.width).rows], page, height)


def _parts(
    result: StudyResult, key: str, title: str, page: TextLayout, height: int, width: int
) -> PaneContent:
    rows, swept = result.rows, SweptParameter(key, result.grid[key])
    x, error, bias2 = swept.positions(rows), column(rows, "error"), column(rows, "bias2")
    ceiling = max(3 * lowest(error), 1.1 * lowest(error[:1] * (2 * bias2[:1] > error[:1])))
    name = metric_name(result.metric) if width >= 50 else ""
    y = Axis(0, 1.08 * spanning("", np.minimum(error, ceiling or np.inf), [0]).high, name)
    if np.mean(error > y.high) > 0.5:
        y = spanning(name, error, [lowest(error) / 100], log=True, pad=0.03)
    chart = Chart(page.terminal, width, height, swept.axis_within(width), y)
    colours, noise = chart.palette, column(rows, "noise")
    known = bool(np.isfinite(noise).any())
    series = (
        (0, "bias²" if known else "bias²+noise", bias2),
        (2, "variance", column(rows, "variance")),
        (3, "error", error),
    )
    for index, label, _ in series:
        chart.key(colours.marker(index), colours.colour(index), label)
    if known:
        chart.line(np.sort(x), noise[np.argsort(x)], colours.muted, "noise", dashed=True)
    for index, _, values in series:
        trace(chart, x, values, index, "")
    if (best := result.best) is not None:
        mark_best(chart, x[best], error[best], rows[best][key])
    mark_failures(chart, x, rows)
    return chart.picture(title)


def _fits(
    fan: PredictionCurves, name: str, page: TextLayout, height: int, *, keyed: bool
) -> PaneContent:
    y = spanning(name, fan.sample[1], pad=0.05)
    chart = Chart(page.terminal, page.width, height, spanning(fan.x_name, fan.x), y)
    colours = chart.palette
    # Fewer in a small plot, where more would fill it solid.
    for fit in fan.fits[: max(5, chart.rows)]:
        chart.line(fan.x, fit, _fit_style(page))
    if fan.truth is None:
        chart.points(*fan.sample, colours.symbol("·", "."), colours.colour(TRUTH), "rows" * keyed)
    chart.line(fan.x, fan.mean, colours.strong, "mean" * keyed)
    if fan.truth is not None:
        chart.line(fan.x, fan.truth, colours.colour(TRUTH), "truth" * keyed, dashed=True)
    return chart.picture(name)


def _fit_style(page: TextLayout) -> str:
    colours = palette(page.terminal)
    return (
        colours.tint(colours.accent, 0.5) if page.terminal.colours == "truecolor" else colours.faint
    )


def _legend(fan: PredictionCurves, page: TextLayout) -> Row:
    colours = palette(page.terminal)
    known = fan.truth is not None
    sample = colours.line_sample(dashed=True) if known else colours.symbol("·", ".")
    entries = (
        (colours.line_sample(), _fit_style(page), "a fit to each sample"),
        (colours.line_sample(), colours.strong, "their mean"),
        (sample, colours.colour(TRUTH), "the truth" if known else "rows"),
    )
    return legend(fan.y_name, entries, page)
