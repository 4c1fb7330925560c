"""The runs whose paths a surface or a profile shows, and the drawing of one path."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from ...plots.chart import Chart
from ..context import Trace, ViewContext
from ..traces import styled_traces, trace_marker
from .paths import Path

MAX_MARKED_STEPS = 40
MAX_NUMBERED_STEPS = 6
MAX_REVERSALS = 3
MAX_JOINED_UPDATES = 100  # of a noisy path that lies beneath others
MAX_DOTS = 300
MIN_MARK_GAP = 2.5  # in columns


@dataclass(frozen=True, eq=False)
class DrawnRun:
    label: str
    style: str
    marker: str
    paths: list[Path]
    """The path of each start, as far as it is known."""
    shown_until: float
    trace: Trace | None = None

    @property
    def is_previous(self) -> bool:
        return self.trace is not None and not self.trace.pinned


def other_runs(context: ViewContext, paths_of: Callable[[Trace], list[Path]]) -> list[DrawnRun]:
    """Return the other runs on this objective. Pinned ones keep pace with this run as it plays."""
    palette, run = context.palette, context.run
    traces = [t for t in context.traces if t.same_objective and t.history.positions]
    others = []
    for style, trace in styled_traces(context, traces):
        marker = trace_marker(context, trace)
        if trace.pinned:
            is_paced = trace.noun in (None, run.settings.steps.noun) and not context.is_untrained
            until = run.steps if is_paced and run.ending is None else np.inf
            others.append(DrawnRun(trace.label, style, marker, paths_of(trace), until, trace))
        elif not context.is_untrained:
            others.append(
                DrawnRun(trace.label, palette.muted, marker, paths_of(trace), np.inf, trace)
            )
    return others


def draw_runs(chart: Chart, pair: list[int], runs: list[DrawnRun], *, names_start: bool) -> None:
    """Draw each run's paths over two weights, with a ring at each start and a marker at its end."""
    palette = chart.palette
    shown = [(run, whole, whole.until(run.shown_until)) for run in runs for whole in run.paths]
    # The paths of most updates go beneath, or they would bury the others.
    shown.sort(key=lambda entry: -len(entry[1].steps) * entry[1].is_stochastic)
    is_crowded = sum(not run.is_previous for run in runs) > 1
    for run, whole, path in shown:
        x, y = path.thetas[:, pair].T
        if run.is_previous and whole.is_stochastic:
            scatter_updates(chart, x, y, palette.faint, len(whole.steps))
        elif run.is_previous:
            breaks = _tight_reversals(chart, x, y) + 1
            x, y = np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)
            chart.line(x, y, palette.faint, dashed=True)
        elif whole.is_stochastic and is_crowded and len(whole.steps) > 2 * MAX_DOTS:
            scatter_updates(chart, x, y, run.style, len(whole.steps))
        elif whole.is_stochastic:
            chart.line(x, y, run.style)
        else:
            join_steps(chart, x, y, run.style)
            if len(run.paths) == 1:
                mark_steps(chart, x, y, run.style)
    for run, _, path in shown:
        if not run.is_previous:
            label = ("start" + "s" * (len(run.paths) > 1)) * (names_start and not is_crowded)
            ring = palette.marker(0, hollow=True)
            x, y = path.thetas[0, pair]
            chart.points(x, y, ring, run.style, label)
    for run, _, path in shown:
        if path.steps[-1] > 0 and (run.trace or len(run.paths) > 1):
            x, y = path.thetas[-1, pair]
            chart.points(x, y, run.marker, run.style, run.label)


def join_steps(chart: Chart, x: Floats, y: Floats, style: str) -> None:
    """Join the steps in order. A tight zigzag would fill an area, so it goes on as dots."""
    reversals = _tight_reversals(chart, x, y)
    chart.line(np.insert(x, reversals + 1, np.nan), np.insert(y, reversals + 1, np.nan), style)
    chart.points(x[reversals + 1], y[reversals + 1], "", style)


def scatter_updates(chart: Chart, x: Floats, y: Floats, style: str, n_in_all: int) -> None:
    """Join a noisy path's first updates, and dot some of the rest, so that other paths show."""
    chart.line(x[:MAX_JOINED_UPDATES], y[:MAX_JOINED_UPDATES], style, behind=True)
    later = slice(MAX_JOINED_UPDATES, None, 1 + n_in_all // MAX_DOTS)
    # As lines of no length the dots can lie behind the other paths, which points would cover.
    across, up = (np.column_stack([v[later], v[later], v[later] * np.nan]).ravel() for v in (x, y))
    chart.line(across, up, style, behind=True)


def mark_steps(chart: Chart, x: Floats, y: Floats, style: str, label: str = "") -> None:
    """Mark the first points of a path, for as long as they lie far enough apart to be counted."""
    x, y = x[: MAX_MARKED_STEPS + 1], y[: MAX_MARKED_STEPS + 1]
    moves = _moves(chart, x, y)
    count = int(np.argmin(np.append(np.hypot(*moves) >= MIN_MARK_GAP, False)))
    numbered = []
    if len(_reversals(moves[:, :3])):  # the order of a zigzag's steps cannot be seen from its line
        cells = np.array([chart.x.fraction(x) * chart.columns, chart.y.fraction(y) * chart.rows])
        for step in range(1, min(count, MAX_NUMBERED_STEPS) + 1):
            across, up = np.abs(cells[:, 1:step] - cells[:, step, None])
            if not ((across < 2) & (up < 1)).any():  # two digits side by side would read as one
                numbered.append(step)
    dotted = [step for step in range(1, count + 1) if step not in numbered]
    chart.points(x[dotted], y[dotted], chart.palette.symbol("•", "+"), style, label)
    for step in numbered:
        chart.points(x[step], y[step], str(step), f"bold {style}".strip())


def _moves(chart: Chart, x: Floats, y: Floats) -> Floats:
    """Return each step's change across and up, in columns."""
    return np.diff([chart.x.fraction(x) * chart.columns, chart.y.fraction(y) * 2 * chart.rows])


def _tight_reversals(chart: Chart, x: Floats, y: Floats) -> Ints:
    """Return the reversals, after the first few, that would merge with the step before."""
    moves = _moves(chart, x, y)
    reversals = _reversals(moves)[MAX_REVERSALS:]
    before, after = moves[:, reversals - 1], moves[:, reversals]
    # How far each step ends from the line of the step before.
    gaps = np.abs(before[0] * after[1] - before[1] * after[0]) / np.hypot(*before)
    leaves_plot = np.hypot(*after) > chart.columns
    tight: Ints = reversals[(gaps < MIN_MARK_GAP) | leaves_plot]
    return tight


def _reversals(moves: Floats) -> Ints:
    """Return the numbers of the long moves that go back the way the one before came."""
    lengths, products = np.hypot(*moves), (moves[:, 1:] * moves[:, :-1]).sum(axis=0)
    turns_back = products < -0.9 * lengths[1:] * lengths[:-1]
    return 1 + np.flatnonzero(turns_back & (lengths[1:] > MIN_MARK_GAP))
