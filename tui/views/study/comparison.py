"""Compared runs: their loss as they train, their time as the data grows, or their scores."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import run_label, varying_keys
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.palette import palette
from ...plots.text_layout import TextLayout, notice
from ..traces import mixes_updates
from .axes import SweptParameter, highest, lowest, values_of
from .marks import draw_series, mark_failures
from .panels import legend, padded_pane, side_by_side
from .ranking import ranking

SIZES = ("data.columns", "data.rows")
PANEL_WIDTH = 30
MAX_LOSS_RATIO = 3  # times the first loss: a run that climbs past it goes off the top of the plot


def comparison_plot(
    result: StudyResult, title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the compared runs by loss, by time or by score, as the study asks."""
    by = result.summary["by"]
    sizes = [key for key in SIZES if key in varying_keys(result.grid)]
    if sizes and by == "seconds":
        return _time_by_size(result, sizes[0], layout, height)
    if by != "score":
        return _losses(result, by == "seconds", layout, height)
    if not result.rows:
        return notice(title, result.message, layout, height)
    held_out = any(f"validation.{result.metric}" in row for row in result.rows)
    rows, metric = "validation" if held_out else "train", result.metric
    entries = [(row["run"], row.get(f"{rows}.{metric}"), row["status"]) for row in result.rows]
    name = f"{rows} {metric_name(metric)}"
    return ranking(title, name, entries, metric in LOWER_IS_BETTER, layout, height)


def _losses(result: StudyResult, timed: bool, layout: TextLayout, height: int) -> PaneContent:
    """Draw each run's training loss against its steps or its time."""
    runs = [(i, label, h) for i, (label, h) in enumerate(result.histories) if h.steps]
    xs = [1000 * np.array(h.seconds) if timed else np.array(h.steps) for *_, h in runs]
    ys = [np.array(history.train) for *_, history in runs]
    nouns = sorted({row["step"] for row in result.rows} - {None})
    is_mixed = mixes_updates(nouns) and not timed
    name = " or ".join(nouns) if is_mixed or len(nouns) == 1 else "step"
    name = "solver milliseconds" if timed else name
    ends = [x[-1] for x in xs if x[-1] > 1]
    far_apart = bool(ends) and max(ends) > 20 * min(ends)
    x = spanning(name, *xs, [0], log=far_apart, whole=not timed)

    start = highest(np.array([y[0] for y in ys]))
    floor = lowest(np.array([lowest(y, start) for y in ys]))
    losses = " or ".join(dict.fromkeys(history.loss_name for *_, history in runs))
    shown = (np.clip(y, start / 1000, MAX_LOSS_RATIO * start) for y in ys) if start else ys
    y = spanning(f"training {losses}", *shown, log=0 < 4 * floor < start, pad=0.03)
    # With one key swept, the title names it and the legend needs only its values.
    keys = varying_keys(result.grid) if result.summary["runs"] == [""] else []
    prefix = keys[0].split(".")[-1] + " " if len(keys) == 1 else ""
    rows = dict(enumerate(result.rows))  # a run has no row until it has ended
    named = [_label(label.removeprefix(prefix), rows.get(i), is_mixed) for i, label, _ in runs]
    chart = Chart(layout.terminal, layout.width, height, x, y, named)
    for (index, *_), label, steps, values in zip(runs, named, xs, ys, strict=True):
        marker, style = chart.palette.marker(index), chart.palette.colour(index)
        diverged = index in rows and rows[index]["status"] == "diverged"
        chart.line(steps, values, style)
        chart.add_legend(marker, style, f"{label} (diverged)" if diverged else label)
    # Staggered markers tell the lines apart without colour, and where they overlap.
    for turn, ((index, *_), steps, values) in enumerate(zip(runs, xs, ys, strict=True)):
        wanted = x.value((np.arange(4) + (turn + 0.5) / len(runs)) / 4)
        at = np.minimum(np.searchsorted(steps, wanted), len(steps) - 1)
        chart.points(
            steps[at], values[at], chart.palette.marker(index), chart.palette.colour(index)
        )
    return chart.render((f"Race by {keys[0]}" if prefix else "Race") + ", log scale" * y.log)


def _label(label: str, row: ResultRow | None, with_noun: bool) -> str:
    noun = row and row["step"]
    return f"{label}, by {noun}" if with_noun and noun and noun not in label else label


def _time_by_size(result: StudyResult, key: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw training time against one size of the data, with panels for the other."""
    swept, runs, colours = (
        SweptParameter(key, result.grid[key]),
        result.summary["runs"],
        palette(layout.terminal),
    )
    others = [other for other in varying_keys(result.grid) if other != key]
    fitting = (
        k for k in others if k in SIZES and PANEL_WIDTH * len(result.grid[k]) <= layout.width
    )
    split = next(fitting, None)
    others = [other for other in others if other != split]
    series: dict[str, list[ResultRow]] = {}
    for index, row in enumerate(result.rows):
        series.setdefault(run_label(runs[index % len(runs)], row, others), []).append(row)
    y = spanning(
        "solver milliseconds", 1000 * values_of(result.rows, "seconds"), log=True, pad=0.05
    )
    title = "Time to train, log scale"

    def panel(value: object, width: int) -> PaneContent:
        axis = replace(y, name=run_label("", {split: value}, [split])) if split else y
        chart = Chart(layout.terminal, width, height - bool(split), swept.axis_within(width), axis)
        for index, (label, rows) in enumerate(series.items()):
            rows = [row for row in rows if not split or row[split] == value]
            x = swept.positions(rows)
            draw_series(chart, x, 1000 * values_of(rows, "seconds"), index, label * (not split))
            mark_failures(chart, x, rows)
        return chart.render(title)

    if not split:
        return panel(None, layout.width)
    keys = [
        (colours.marker(i), colours.colour(i), layout.truncate(t, 24)) for i, t in enumerate(series)
    ]
    panels = side_by_side([partial(panel, value) for value in result.grid[split]], layout)
    return padded_pane(
        title, [legend(y.name, keys if keys[1:] else [], layout), *panels], layout, height
    )
