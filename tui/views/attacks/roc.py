"""The ROC curves of membership inference, whole and with their low false-positive end enlarged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.attacks.membership.study import LOW_RATE
from fitscope.solvers.attacks.result import AttackResult
from fitscope.solvers.common.data import Floats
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
    """Draw each method on a single model, or the strongest method on each of several."""
    if len(series) == 1:
        only, name, cost = series[0], "AUC", ("guessing has", "0.5", "")
        methods = list(only.roc)
        series = [replace(only, label=each) for each in methods]
    else:
        every_row = (row for each in series for row in each.rows)
        strongest = max(every_row, key=lambda row: row["auc"] or 0)[result.key]
        methods = [min(s.roc, key=lambda each: each != strongest, default="") for s in series]
        name, cost = (
            f"{strongest} AUC" if len({*methods}) == 1 else "AUC",
            _cost(result, series, layout),
        )
    rows = [row_at(s.rows, result.key, method) for s, method in zip(series, methods, strict=True)]
    auc, at_low_rate = (
        quoted(layout, [figure(row.get(key)) for row in rows]) for key in result.columns[:2]
    )
    low_end = f"at {percent(LOW_RATE)} false: {at_low_rate}"
    draw = partial(_chart, series, methods, layout)
    title = "ROC: members found, against false positives"
    caption = with_cost(layout, f"{name} {auc}", *cost)
    if layout.width < MIN_WIDTH_FOR_BOTH:
        chart = draw(layout.width, height, log=True, legend=True)
        return chart.render(fitting(layout, "ROC, log axes", low_end), caption)

    def panel(name: str, log: bool, width: int, height: int) -> PaneContent:
        return draw(width, height, log=log, legend=False).render(name)

    grid = [[partial(panel, "Every rate", False), partial(panel, f"Log, {low_end}", True)]]
    content = panels(title, grid, layout, height, legend=None)
    return replace(content, caption=caption)


def _cost(
    result: AttackResult, series: Sequence[Series], layout: TextLayout
) -> tuple[str, str, str]:
    """Name the metric, quote each model's held-out score, and compare two of them."""
    metric = result.metric
    scores = [each.rows[0].get(f"validation.{metric}") if each.rows else None for each in series]
    return (
        metric_name(metric),
        quoted(layout, list(map(figure, scores))),
        cost_note(layout, scores, lower_is_better=metric in LOWER_IS_BETTER),
    )


def _chart(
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
    named = [*labels, "guessing"]
    chart = Chart(terminal, width, height, x, y, named, shape="square", legend=legend)
    colours, floor = chart.palette, 10.0**LOWEST_EXPONENT * log
    for index, (each, shown) in enumerate(zip(series, methods, strict=True)):
        style = colours.colour(index)
        chart.add_legend(colours.marker(index), style, labels[index])
        if shown in each.roc:
            false, true = each.roc[shown]
            chart.line(*_vertices(false, true, floor), style)
            # The quoted rate is that of the last threshold within the limit.
            last = np.searchsorted(false, LOW_RATE, "right") - 1
            at = (index + 1) / (len(series) + 1)
            place = (false[last], true[last]) if log else (at, np.interp(at, false, true))
            chart.points(max(place[0], floor), max(place[1], floor), colours.marker(index), style)
    chart.line([floor, 1], [floor, 1], colours.faint, "guessing")
    if log:
        chart.line(LOW_RATE, [floor, 1], colours.faint, ruled=True)
    return chart


def _vertices(false: Floats, true: Floats, floor: float) -> tuple[Floats, Floats]:
    """Sample a curve evenly along a linear axis, or along a log axis whose `floor` stands for 0."""
    x = np.geomspace(floor, 1, N_VERTICES) if floor else np.linspace(0, 1, N_VERTICES)
    return np.append(floor, x), np.append(floor, np.maximum(np.interp(x, false, true), floor))


def _label(series: Series) -> str:
    spent = series.rows[0].get("privacy_epsilon") if series.rows else None
    return series.label if spent is None else f"{series.label} (ε {number(spent, 2)})"
