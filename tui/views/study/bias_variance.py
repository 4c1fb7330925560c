"""The bias-variance decomposition, under the fits to many samples if there is room."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import varying_keys
from fitscope.solvers.studies.scores import format_score

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, lowest, values_of
from .clouds import clouds_above, has_clouds
from .marks import draw_series, mark_best, mark_failures

MIN_HEIGHT_FOR_BOTH = 28  # in fewer rows, the total looks flat


def bias_and_variance(
    result: StudyResult, title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the decomposition, and if there is room, the fits at a few of its values."""
    decomposition, caption = partial(_decomposition, result, title, layout), _caption(result)
    if has_clouds(result) and height >= MIN_HEIGHT_FOR_BOTH:
        drawn = clouds_above([decomposition], title, result, layout, height)
        return replace(drawn, caption=caption)
    return replace(
        decomposition(layout.width, height),
        caption=caption,
        hint="z: the fits" * has_clouds(result),
    )


def _caption(result: StudyResult) -> str:
    if result.best is None:
        return ""
    row = result.rows[result.best]
    total, bias2, variance, noise = (
        format_score(row[key]) for key in ("error", "bias2", "variance", "noise")
    )
    if row["noise"] is None:
        return f"★ {total} = bias²+noise {bias2} + variance {variance}"
    # The total is measured on noisy rows of its own, so the parts add up to it only nearly.
    return f"★ {total} ≈ bias² {bias2} + variance {variance} + noise {noise}"


def _decomposition(
    result: StudyResult, title: str, layout: TextLayout, width: int, height: int
) -> PaneContent:
    key = varying_keys(result.grid)[0]
    rows, swept = result.rows, SweptParameter(key, result.grid[key])
    x, error, bias2 = swept.positions(rows), values_of(rows, "error"), values_of(rows, "bias2")
    ceiling = max(3 * lowest(error), 1.1 * lowest(error[:1] * (2 * bias2[:1] > error[:1])))
    name = metric_name(result.metric)
    y = Axis(0, 1.04 * spanning("", np.minimum(error, ceiling or np.inf), [0]).high, name)
    if np.mean(error > y.high) > 0.5:
        y = spanning(f"{name}, log scale", error, [lowest(error) / 100], log=True, pad=0.03)
    noise = values_of(rows, "noise")
    is_known = bool(np.isfinite(noise).any())
    series = (
        (0, "bias²" if is_known else "bias²+noise", bias2),
        (2, "variance", values_of(rows, "variance")),
        (3, "total", error),
    )
    named = [*(label for _, label, _ in series), *["noise"] * is_known, "best: 10"]
    chart = Chart(layout.terminal, width, height, swept.axis, y, named)
    colours = chart.palette
    for index, label, values in series:
        draw_series(chart, x, values, index, label)
        if is_known and label == "variance":  # the legend reads as the sum does
            order = np.argsort(x)
            chart.line(x[order], noise[order], colours.muted, "noise", dashed=True, behind=True)
    if (best := result.best) is not None:
        mark_best(chart, x[best], error[best], rows[best][key])
    mark_failures(chart, x, rows)
    return chart.render(title)
