"""The ROC curves of membership inference, whole and with their low false-positive end enlarged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.attacks.membership.study import LOW_RATE
from fitscope.solvers.attacks.result import AttackResult
from fitscope.solvers.common.data import Floats, spaced_rows
from fitscope.solvers.common.formatting import number, percent
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.panels import panels
from ...plots.text_layout import TextLayout
from .captions import cost_note, figure, fitting, quoted, with_cost
from .series import Series, row_at

MIN_WIDTH_FOR_BOTH = 64
LOWEST_EXPONENT = -3
N_VERTICES = 400


def roc_curves(
    result: AttackResult, series: Sequence[Series], layout: TextLayout, height: int
) -> PaneContent:
    """Give each run a colour, and the shown method a solid line. One run's methods get colours."""
    if len(series) == 1:
        only = series[0]
        series = [replace(only, label=name, roc={name: rates}) for name, rates in only.roc.items()]
        series, methods, cost = series or [only], list(only.roc) or [result.shown], None
    else:
        methods = [
            result.shown if result.shown in s.roc else min(s.roc, default="") for s in series
        ]
        cost = _cost(result, series, layout)
    rows = [row_at(s.rows, result.key, method) for s, method in zip(series, methods, strict=True)]
    auc, at_low_rate = (
        quoted(layout, [figure(row.get(name)) for row in rows]) for name in result.columns[:2]
    )
    low_end = f"at {percent(LOW_RATE)} false: {at_low_rate}"
    draw = partial(_chart, result, series, methods, layout)
    title = "ROC: members found, against false positives"
    caption = with_cost(layout, f"AUC {auc}", *cost or ("guessing has 0.5", ""))
    if layout.width < MIN_WIDTH_FOR_BOTH:
        chart = draw(layout.width, height, log=True, legend=True)
        return chart.render(fitting(layout, "ROC, log axes", low_end), caption)

    def panel(name: str, log: bool, width: int, height: int) -> PaneContent:
        return draw(width, height, log=log, legend=False).render(name)

    grid = [[partial(panel, "Every rate", False), partial(panel, f"Log, {low_end}", True)]]
    content = panels(title, grid, layout, height, legend=None)
    return replace(content, caption=caption)


def _cost(result: AttackResult, series: Sequence[Series], layout: TextLayout) -> tuple[str, str]:
    """Quote the held-out score of each model."""
    metric = result.metric
    scores = [each.rows[0].get(f"validation.{metric}") if each.rows else None for each in series]
    return (
        f"{metric_name(metric)} {quoted(layout, list(map(figure, scores)))}",
        cost_note(layout, scores, lower_is_better=metric in LOWER_IS_BETTER),
    )


def _chart(
    result: AttackResult,
    series: Sequence[Series],
    methods: Sequence[str],
    layout: TextLayout,
    width: int,
    height: int,
    *,
    log: bool,
    legend: bool,
) -> Chart:
    limits = (LOWEST_EXPONENT, 0) if log else (0, 1)
    x, y = (Axis(*limits, f"{name} positives", log) for name in ("false", "true"))
    labels, terminal = list(map(_label, series)), layout.terminal
    chart = Chart(terminal, width, height, x, y, labels, shape="square", legend=legend)
    colours, floor = chart.palette, 10.0**LOWEST_EXPONENT * log
    for index, (each, shown) in enumerate(zip(series, methods, strict=True)):
        style = colours.colour(index)
        chart.add_legend(colours.marker(index), style, labels[index])
        for method, rates in each.roc.items():
            chart.line(*_vertices(*rates, floor), style, dashed=method != shown)
        if shown in each.roc:
            row = row_at(each.rows, result.key, shown)
            at = LOW_RATE if log else (index + 1) / (len(series) + 1)
            found = row[result.columns[1]] if log else np.interp(at, *each.roc[shown])
            chart.points(at, max(found, floor), colours.marker(index), style)
    for each, shown in zip(series, methods, strict=True):
        for method in each.roc if len(each.roc) > 1 else ():
            chart.add_legend(colours.line_sample(dashed=method != shown), colours.muted, method)
    chart.line([floor, 1], [floor, 1], colours.faint, "guessing")
    if log:
        chart.line(LOW_RATE, [floor, 1], colours.faint, ruled=True)
    return chart


def _vertices(false: Floats, true: Floats, floor: float) -> tuple[Floats, Floats]:
    """Thin a curve out. Log axes, whose `floor` stands for 0, get steps between thresholds."""
    if not floor:
        kept = spaced_rows(len(false), N_VERTICES)
        return false[kept], true[kept]
    allowed = np.geomspace(floor, 1, N_VERTICES)
    return allowed, np.maximum(true[np.searchsorted(false, allowed, "right") - 1], floor)


def _label(series: Series) -> str:
    spent = series.rows[0].get("privacy_epsilon") if series.rows else None
    return series.label if spent is None else f"{series.label} (ε {number(spent, 2)})"
