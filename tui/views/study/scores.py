"""Cross-validated scores over the keys of a grid, or over the number of training rows."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value, run_label, varying_keys
from fitscope.solvers.studies.scores import format_score

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from .axes import SETS, SweptParameter, score_axis, values_of
from .heat_map import heat_map
from .marks import draw_series, mark_best, mark_failures
from .ranking import ranking

CAPTION_MARGIN = 4


def scores_by_key(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw the scores as curves or a ranking for one key, or a heat map for more."""
    keys = [SweptParameter(key, result.grid[key]) for key in varying_keys(result.grid)]
    caption = _caption(result, layout.width - CAPTION_MARGIN)
    if len(keys) > 1:
        return replace(heat_map(result, keys, title, layout, height), caption=caption)
    if keys[0].numeric or result.kind != "search":
        return _curves(result, keys[0], layout, height).render(title, caption)
    key, metric = keys[0].key, result.metric
    entries = [(format_value(r[key]), r[f"validation.{metric}"], r["status"]) for r in result.rows]
    name = f"cross-validated {metric_name(metric)}"
    return ranking(f"{title} by {key}", name, entries, metric in LOWER_IS_BETTER, layout, height)


def _caption(result: StudyResult, width: int) -> str:
    """Give the scores at the end of a learning curve, or at the best values."""
    if result.kind == "learning-curve":
        row = result.rows[-1]
        where = f"with {row['rows']:,} rows"
    elif result.best is None:
        return ""
    else:
        row = result.rows[result.best]
        where = f"best {run_label('', row, varying_keys(result.grid))}"
    train, validation = (format_score(row[f"{name}.{result.metric}"]) for name in SETS)
    both = f"{where}: train {metric_name(result.metric)} {train}, validation {validation}"
    return both if len(both) <= width else f"{where}: validation {validation}"


def _curves(result: StudyResult, swept: SweptParameter, layout: TextLayout, height: int) -> Chart:
    rows, metric = result.rows, result.metric
    x, scores = swept.positions(rows), [values_of(rows, f"{name}.{metric}") for name in SETS]
    axis, noise = swept.axis, _noise_level(result)
    if result.kind == "learning-curve":
        axis = Axis(0, 1.02 * max(swept.values), "training rows", whole=True)
    y = score_axis(metric_name(metric), metric, np.append(scores[0], noise or []), scores[1])
    y = replace(y, name=y.name + ", log scale" * y.log)
    chart = Chart(layout.terminal, layout.width, height, axis, y)
    colours = chart.palette
    for index, name in enumerate(SETS):
        draw_series(chart, x, scores[index], index, name, take_turns=len(swept.values) > 6)
    if noise:
        label = f"noise {format_score(noise)}"
        chart.line([0, axis.high], noise, colours.muted, label, dashed=True, behind=True)
    if (best := result.best) is not None:
        mark_best(chart, x[best], scores[1][best], rows[best][swept.key])
    mark_failures(chart, x, rows)
    return chart


def _noise_level(result: StudyResult) -> float | None:
    """Return the expected score of the true function, where that is known."""
    variance = result.noise_variance
    return variance and {"mse": variance, "rmse": variance**0.5}.get(result.metric)
