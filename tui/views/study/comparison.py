"""Compared runs: their loss as they train, their time as the data grows, or their scores."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import varying_keys
from fitscope.solvers.studies.result import Row as ResultRow
from fitscope.solvers.studies.scores import format_score

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout, notice
from ..traces import mixes_updates
from .axes import highest, lowest
from .ranking import ranking
from .timing import SIZES, time_by_size

MAX_CAPTIONED_RUNS = 5
MAX_LOSS_RATIO = 3  # times the first loss: a run that climbs past it goes off the top of the plot
MAX_LENGTH_RATIO = 20  # a run or a fall that is so much shorter than the axis needs a log scale


def comparison_plot(
    result: StudyResult, title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the compared runs by loss, by time or by score, as the study asks."""
    by = result.summary["by"]
    sizes = [key for key in SIZES if key in varying_keys(result.grid)]
    if sizes and by == "seconds":
        return time_by_size(result, sizes[0], layout, height)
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
    ends = [float(x[-1]) for x in xs if x[-1] > 1]
    log_x = bool(ends) and max(ends) > MAX_LENGTH_RATIO * min([*ends, *map(_end_of_fall, xs, ys)])
    x = spanning(name + ", log scale" * log_x, *xs, [0], log=log_x, whole=not timed)

    start = highest(np.array([y[0] for y in ys]))
    floor = lowest(np.array([lowest(y, start) for y in ys]))
    losses = " or ".join(dict.fromkeys(history.loss_name for *_, history in runs))
    shown = [y[steps > 0] if log_x else y for steps, y in zip(xs, ys, strict=True)]
    shown = [np.clip(y, start / 1000, MAX_LOSS_RATIO * start) for y in shown] if start else shown
    log_y = 0 < 4 * floor < start
    y = spanning(f"training {losses}", *shown, log=log_y)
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
    finals = (
        f"{chart.palette.marker(index)} {format_score(values[-1])}"
        for (index, *_), values in zip(runs, ys, strict=True)
        if index in rows and rows[index]["status"] != "diverged"
    )
    caption = "  ".join(finals) if len(runs) <= MAX_CAPTIONED_RUNS else ""
    title = "Training loss" + (f" by {keys[0]}" if prefix else "") + ", log scale" * log_y
    return chart.render(title, caption and f"at the end: {caption}")


def _end_of_fall(x: Floats, loss: Floats) -> float:
    """Return where a loss that falls by half or more comes within a tenth of its lowest value."""
    floor = lowest(loss)
    if not 0 < 2 * floor < loss[0]:
        return np.inf
    return float(x[np.argmax(loss <= 1.1 * floor)])


def _label(label: str, row: ResultRow | None, with_noun: bool) -> str:
    noun = row and row["step"]
    return f"{label}, by {noun}" if with_noun and noun and noun not in label else label
