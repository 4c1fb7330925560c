"""Compared runs: their loss as they train, their time as the data grows, or their scores."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.result import Row as Record
from fitscope.solvers.studies.setup import run_label, varying_keys

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.palette import palette
from ...plots.text_layout import TextLayout, notice
from .axes import (
    SweptParameter,
    across,
    column,
    filled,
    highest,
    legend,
    lowest,
    mark_failures,
    ranking,
    trace,
)

SIZES = ("data.columns", "data.rows")
PANEL_WIDTH = 30
CEILING = 3  # times the first loss: a run that climbs past it leaves by the top


def race(result: StudyResult, title: str, page: TextLayout, height: int) -> PaneContent:
    by = result.summary["by"]
    sizes = [key for key in SIZES if key in varying_keys(result.grid)]
    if sizes and by == "seconds":
        return _cost(result, sizes[0], page, height)
    if by != "score":
        return _losses(result, by == "seconds", page, height)
    if not result.rows:
        return notice(title, result.message, page, height)
    held_out = any(f"validation.{result.metric}" in row for row in result.rows)
    rows, metric = "validation" if held_out else "train", result.metric
    entries = [(row["run"], row.get(f"{rows}.{metric}"), row["status"]) for row in result.rows]
    name = f"{rows} {metric_name(metric)}"
    return ranking(title, name, entries, metric in LOWER_IS_BETTER, page, height)


def _losses(result: StudyResult, timed: bool, page: TextLayout, height: int) -> PaneContent:
    runs = [(i, label, h) for i, (label, h) in enumerate(result.histories) if h.steps]
    xs = [1000 * np.array(h.seconds) if timed else np.array(h.steps) for *_, h in runs]
    ys = [np.array(history.train) for *_, history in runs]
    nouns = {row["step"] for row in result.rows} - {None}
    name = "solver milliseconds" if timed else nouns.pop() if len(nouns) == 1 else "step"
    ends = [x[-1] for x in xs if x[-1] > 1]
    far_apart = bool(ends) and max(ends) > 20 * min(ends)
    x = spanning(name, *xs, [0], log=far_apart, whole=not timed)

    start = highest(np.array([y[0] for y in ys]))
    floor = lowest(np.array([lowest(y, start) for y in ys]))
    losses = " or ".join(dict.fromkeys(history.loss_name for *_, history in runs))
    shown = (np.clip(y, start / 1000, CEILING * start) for y in ys) if start else ys
    y = spanning(f"training {losses}", *shown, log=0 < 4 * floor < start, pad=0.03)
    # With one key swept, the title names it and the legend needs only its values.
    keys = varying_keys(result.grid) if result.summary["runs"] == [""] else []
    prefix = keys[0].split(".")[-1] + " " if len(keys) == 1 else ""
    named = [label.removeprefix(prefix) for _, label, _ in runs]
    chart = Chart(page.terminal, page.width, height, x, y, named)
    for (index, label, _), steps, values in zip(runs, xs, ys, strict=True):
        marker, style = chart.palette.marker(index), chart.palette.colour(index)
        diverged = index < len(result.rows) and result.rows[index]["status"] == "diverged"
        chart.line(steps, values, style)
        chart.key(marker, style, label.removeprefix(prefix) + " (diverged)" * diverged)
    # Staggered markers tell the lines apart without colour, and where they overlap.
    for turn, ((index, *_), steps, values) in enumerate(zip(runs, xs, ys, strict=True)):
        wanted = x.value((np.arange(4) + (turn + 0.5) / len(runs)) / 4)
        at = np.minimum(np.searchsorted(steps, wanted), len(steps) - 1)
        chart.points(
            steps[at], values[at], chart.palette.marker(index), chart.palette.colour(index)
        )
    return chart.picture((f"Race by {keys[0]}" if prefix else "Race") + ", log scale" * y.log)


def _cost(result: StudyResult, key: str, page: TextLayout, height: int) -> PaneContent:
    """With room, each amount of the other size gets a panel, and a run keeps its colour."""
    swept, runs, colours = (
        SweptParameter(key, result.grid[key]),
        result.summary["runs"],
        palette(page.terminal),
    )
    others = [other for other in varying_keys(result.grid) if other != key]
    roomy = (k for k in others if k in SIZES and PANEL_WIDTH * len(result.grid[k]) <= page.width)
    split = next(roomy, None)
    others = [other for other in others if other != split]
    series: dict[str, list[Record]] = {}
    for index, row in enumerate(result.rows):
        series.setdefault(run_label(runs[index % len(runs)], row, others), []).append(row)
    y = spanning("solver milliseconds", 1000 * column(result.rows, "seconds"), log=True, pad=0.05)
    title = "Time to train, log scale"

    def panel(value: object, width: int) -> PaneContent:
        axis = replace(y, name=run_label("", {split: value}, [split])) if split else y
        chart = Chart(page.terminal, width, height - bool(split), swept.axis_within(width), axis)
        for index, (label, rows) in enumerate(series.items()):
            rows = [row for row in rows if not split or row[split] == value]
            x = swept.positions(rows)
            trace(chart, x, 1000 * column(rows, "seconds"), index, label * (not split))
            mark_failures(chart, x, rows)
        return chart.picture(title)

    if not split:
        return panel(None, page.width)
    keys = [
        (colours.marker(i), colours.colour(i), page.truncate(t, 24)) for i, t in enumerate(series)
    ]
    panels = across([partial(panel, value) for value in result.grid[split]], page)
    return filled(title, [legend(y.name, keys if keys[1:] else [], page), *panels], page, height)
