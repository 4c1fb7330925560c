"""The surface pane: the objective over two weights, with the optimizer's path across it."""

from bisect import bisect_right

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective
from fitscope.solvers.training.history import History

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.grids import resampled
from ...plots.text_layout import notice
from ..context import ViewContext
from ..traces import styled_traces
from .objective_slice import ObjectiveSlice, objective_slice_of

BANDS = 9
MAX_GRID_OPERATIONS = 3e8
MAX_DISTANCE = 4  # times the start's distance from the optimum: a path beyond it goes off the plot


def surface_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the objective's contours, the optimum, the paths and the penalty's ball."""
    if (slice_ := objective_slice_of(context)) is None:
        message = (
            "There is no surface to draw. It needs a model with from 2 to 256 weights that an "
            "optimizer moves, such as a linear or a logistic one."
        )
        return notice("Surface", message, context.text_layout(width), height)
    palette, history = context.palette, context.run.history
    traces = [t for t in context.traces if t.same_objective and t.history.positions]
    histories = [context.whole_history, *(trace.history for trace in traces if trace.pinned)]
    named = ["now", "optimum", *(trace.label for trace in traces if trace.pinned)]
    axes = _axes(slice_, histories, width - 6, height - 3)
    chart = Chart(context.options.terminal, width, height, *axes, named=named, shape="equal")

    heights = context.cached(
        "heights",
        (slice_, chart.x, chart.y, width, height),
        lambda: _heights(chart, slice_, context),
    )
    shades = [palette.heat(1 - band / (BANDS - 1)) for band in range(BANDS)]
    chart.shade(_bands(heights, *chart.pixel_shape), shades)
    chart.contours(heights, [(band / (BANDS - 1)) ** 2 for band in range(1, BANDS)], palette.faint)
    chart.add_legend(palette.marker(0), palette.colour(1), "now")
    if slice_.optimum is not None:
        chart.add_legend(palette.symbol("★", "*"), palette.strong, "optimum")
    ends = []
    for style, trace in styled_traces(context, traces):
        style = style if trace.pinned else palette.muted
        path = _path(trace.history, slice_)
        if trace.pinned and context.run.ending is None:  # draw it only up to this run's step
            path = path[:, : bisect_right(trace.history.steps, context.run.steps)]
        chart.line(path[0], path[1], style, trace.label, dashed=not trace.pinned)
        ends.append((path[0, -1], path[1, -1], palette.marker(0), style))
    _draw_ball(chart, slice_)

    x, y = _path(history, slice_)
    chart.line(x, y, palette.colour(1))
    for end in ends:
        chart.points(*end)
    chart.points(x[0], y[0], palette.marker(0, hollow=True), palette.colour(1), "start")
    assert isinstance(context.run.stepper, HasObjective)
    now = context.run.stepper.position()[slice_.pair]
    chart.points(now[0], now[1], palette.marker(0), palette.colour(1))
    if slice_.optimum is not None:
        best = slice_.optimum[slice_.pair]
        chart.points(best[0], best[1], palette.symbol("★", "*"), palette.strong)

    fixed_at = "start" if slice_.optimum is None else "optimum"
    others = f": 2 of {len(slice_.centre)} weights, the rest at the {fixed_at}"
    return chart.render("Objective" + others * (len(slice_.centre) > 2))


def _path(history: History, slice_: ObjectiveSlice) -> Floats:
    return np.array([theta[slice_.pair] for theta in history.positions]).T


def _axes(
    slice_: ObjectiveSlice, histories: list[History], columns: int, rows: int
) -> tuple[Axis, Axis]:
    """Choose axes with equal units, so that circular contours look circular."""
    paths = np.hstack([_path(history, slice_) for history in histories])
    centre = slice_.centre[slice_.pair, None]
    starts = np.hstack(
        [np.zeros((2, 1)), *(_path(history, slice_)[:, :1] for history in histories)]
    )
    radius = float(np.abs(starts - centre).max())
    with np.errstate(all="ignore"):
        is_near = (np.abs(paths - centre) <= MAX_DISTANCE * radius).all(axis=0) | (
            slice_.optimum is None
        )
        # For a run that diverges, the axes cover only its first steps.
        seen = paths[:, is_near] if is_near.all() else paths[:, : np.argmin(is_near)][:, :8]
    must_show = [starts, seen, centre - 0.3 * radius, centre + 0.3 * radius]
    if any(part[slice_.pair].all() for part in slice_.objective.penalties()):
        must_show.append(np.abs(centre).sum() * np.array([[-1, 1], [-1, 1]]))
    x, y = (spanning("", values, pad=0.1) for values in np.hstack(must_show))
    aspect = max(columns, 1) / max(2 * rows, 1)  # a cell is about twice as tall as it is wide
    half = max((x.high - x.low) / aspect, y.high - y.low) / 2
    names = slice_.objective.names()
    across, up = (
        Axis(middle - size, middle + size, names[index])
        for middle, size, index in zip(
            (x.value(0.5), y.value(0.5)), (half * aspect, half), slice_.pair, strict=True
        )
    )
    return across, up


def _heights(chart: Chart, slice_: ObjectiveSlice, context: ViewContext) -> Floats:
    """Evaluate the objective on a grid, scaled to be 0 at its lowest and 1 near its highest."""
    shape = 2 * chart.rows, chart.columns
    if not isinstance(slice_.objective, BatchObjective):  # each point is a pass over the rows
        n_samples, n_features = context.run.problem.design.shape
        n_points = MAX_GRID_OPERATIONS / (n_samples * (n_features + 20))
        n_rows = int(np.clip(np.sqrt(n_points / 1.5), 4, 16))
        shape = n_rows, n_rows * 3 // 2
    values = slice_.values(*(axis.ravel() for axis in np.meshgrid(*chart.grid(*shape)))).reshape(
        shape
    )
    with np.errstate(all="ignore"):
        values = np.nan_to_num(values, nan=np.inf)
        excess = values - values.min()
        heights: Floats = excess / (np.quantile(excess, 0.9) or 1)
    return heights


def _bands(heights: Floats, rows: int, columns: int) -> np.ndarray:
    """Number the contour bands. The square root spaces a quadratic's contours evenly."""
    roots = np.sqrt(np.maximum(resampled(heights, rows, columns), 0))
    return np.asarray(np.minimum(roots * (BANDS - 1), BANDS - 1), np.int64)


def _draw_ball(chart: Chart, slice_: ObjectiveSlice) -> None:
    """Outline the weights whose penalty equals the optimum's."""
    l1, l2 = (part[slice_.pair] for part in slice_.objective.penalties())
    if slice_.optimum is None or not (l1.any() or l2.any()):
        return

    def penalty(x: Floats, y: Floats) -> Floats:
        total: Floats = l1[0] * np.abs(x) + l2[0] * x**2 + l1[1] * np.abs(y) + l2[1] * y**2
        return total

    with np.errstate(all="ignore"):
        field = penalty(*np.meshgrid(*chart.grid(4 * chart.rows, 2 * chart.columns)))
    name = "L1 + L2" if l1.any() and l2.any() else "L1" if l1.any() else "L2"
    chart.contours(
        field, [float(penalty(*slice_.optimum[slice_.pair]))], chart.palette.strong, f"{name} ball"
    )
