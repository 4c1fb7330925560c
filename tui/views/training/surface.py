"""The objective over two weights, with the path that the optimizer took across it."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective, Objective
from fitscope.solvers.training.history import History

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.grids import edges, resampled
from ...plots.text_layout import notice
from ..context import ViewContext
from .loss import styled

BANDS = 9
REACH = 4  # a path that strays this many times farther than it began is left to go off the plot


@dataclass(frozen=True, eq=False)
class Slice:
    """Two entries of θ vary. The others stay at the optimum, or else where the run began."""

    objective: Objective
    pair: list[int]
    centre: Floats
    optimum: Floats | None

    def thetas(self, x: Floats, y: Floats) -> Floats:
        thetas = np.tile(self.centre, (len(x), 1))
        thetas[:, self.pair] = np.column_stack([x, y])
        return thetas

    def values(self, x: Floats, y: Floats) -> Floats:
        with np.errstate(all="ignore"):
            if isinstance(self.objective, BatchObjective):
                return self.objective.values(self.thetas(x, y))
            return np.array([self.objective.value(theta) for theta in self.thetas(x, y)])


def slice_of(scene: ViewContext) -> Slice | None:
    stepper, positions = scene.run.stepper, scene.run.history.positions
    if not isinstance(stepper, HasObjective) or not positions or len(positions[0]) < 2:
        return None

    def make() -> Slice:
        objective = stepper.landscape()
        optimum = objective.optimum() if isinstance(objective, BatchObjective) else None
        centre = positions[0] if optimum is None else optimum
        return Slice(
            objective, _pair(objective, centre, scene.options.surface_axes), centre, optimum
        )

    return scene.kept("slice", scene.options.surface_axes, make)


def _pair(objective: Objective, centre: Floats, asked: tuple[str, ...]) -> list[int]:
    """The weights asked for, or the two largest that are not intercepts."""
    names = list(objective.names())
    if len(chosen := [names.index(name) for name in dict.fromkeys(asked) if name in names]) == 2:
        return chosen
    order = sorted(
        range(len(names)), key=lambda i: (names[i].endswith("intercept"), -abs(centre[i]))
    )
    return sorted(order[:2])


def surface(scene: ViewContext, width: int, height: int) -> PaneContent:
    if (cut := slice_of(scene)) is None:
        message = (
            "There is no surface to draw. It needs a model with from 2 to 256 weights that an "
            "optimizer moves, such as a linear or a logistic one."
        )
        return notice("Surface", message, scene.page(width), height)
    palette, history = scene.palette, scene.run.history
    traces = [t for t in scene.traces if t.same_surface and t.history.positions]
    known = [scene.whole_history, *(trace.history for trace in traces if trace.pinned)]
    named = ["now", "optimum", *(trace.label for trace in traces if trace.pinned)]
    axes = _axes(cut, known, width - 6, height - 3)
    chart = Chart(scene.options.terminal, width, height, *axes, named=named)

    heights = scene.kept(
        "heights", (cut, chart.x, chart.y, width, height), lambda: _heights(chart, cut)
    )
    shades = [palette.heat(1 - band / (BANDS - 1)) for band in range(BANDS)]
    chart.shade(_bands(heights, chart.rows, chart.columns), shades)
    chart.dots(edges(_bands(heights, *chart.dot_shape)), palette.faint)
    chart.key(palette.marker(0), palette.colour(1), "now")
    if cut.optimum is not None:
        chart.key(palette.symbol("★", "*"), palette.strong, "optimum")
    ends = []
    for style, trace in styled(scene, traces):
        style = style if trace.pinned else palette.muted
        path = _path(trace.history, cut)
        if trace.pinned and scene.run.ending is None:  # it keeps step with this run
            path = path[:, : bisect_right(trace.history.steps, scene.run.steps)]
        chart.line(path[0], path[1], style, trace.label, dashed=not trace.pinned)
        ends.append((path[0, -1], path[1, -1], palette.marker(0), style))
    _draw_ball(chart, cut)

    x, y = _path(history, cut)
    chart.line(x, y, palette.colour(1))
    for end in ends:
        chart.points(*end)
    chart.points(x[0], y[0], palette.marker(0, hollow=True), palette.colour(1), "start")
    assert isinstance(scene.run.stepper, HasObjective)
    now = scene.run.stepper.position()[cut.pair]
    chart.points(now[0], now[1], palette.marker(0), palette.colour(1))
    if cut.optimum is not None:
        best = cut.optimum[cut.pair]
        chart.points(best[0], best[1], palette.symbol("★", "*"), palette.strong)

    place = "start" if cut.optimum is None else "optimum"
    others = f": 2 of {len(cut.centre)} weights, the rest at the {place}"
    return chart.picture("Objective" + others * (len(cut.centre) > 2))


def _path(history: History, cut: Slice) -> Floats:
    return np.array([theta[cut.pair] for theta in history.positions]).T


def _axes(cut: Slice, histories: list[History], columns: int, rows: int) -> tuple[Axis, Axis]:
    """A unit is as long on both axes, so that a round bowl looks round."""
    paths = np.hstack([_path(history, cut) for history in histories])
    centre = cut.centre[cut.pair, None]
    starts = np.hstack([np.zeros((2, 1)), *(_path(history, cut)[:, :1] for history in histories)])
    radius = float(np.abs(starts - centre).max())
    with np.errstate(all="ignore"):
        near = (np.abs(paths - centre) <= REACH * radius).all(axis=0) | (cut.optimum is None)
        # A run that left is shown by how it began to.
        seen = paths[:, near] if near.all() else paths[:, : np.argmin(near)][:, :8]
    landmarks = [starts, seen, centre - 0.3 * radius, centre + 0.3 * radius]
    if any(part[cut.pair].all() for part in cut.objective.penalties()):
        landmarks.append(np.abs(centre).sum() * np.array([[-1, 1], [-1, 1]]))
    x, y = (spanning("", values, pad=0.1) for values in np.hstack(landmarks))
    aspect = max(columns, 1) / max(2 * rows, 1)  # a cell is about twice as tall as it is wide
    half = max((x.high - x.low) / aspect, y.high - y.low) / 2
    names = cut.objective.names()
    across, up = (
        Axis(middle - size, middle + size, names[index])
        for middle, size, index in zip(
            (x.value(0.5), y.value(0.5)), (half * aspect, half), cut.pair, strict=True
        )
    )
    return across, up


def _heights(chart: Chart, cut: Slice) -> Floats:
    """From 0 at the lowest point. The root spaces a bowl's contours evenly."""
    shape = (
        (2 * chart.rows, chart.columns) if isinstance(cut.objective, BatchObjective) else (16, 24)
    )
    values = cut.values(*(axis.ravel() for axis in np.meshgrid(*chart.grid(*shape)))).reshape(shape)
    with np.errstate(all="ignore"):
        values = np.nan_to_num(values, nan=np.inf)
        rises = values - values.min()
        heights: Floats = rises / (np.quantile(rises, 0.9) or 1)
    return heights


def _bands(heights: Floats, rows: int, columns: int) -> np.ndarray:
    roots = np.sqrt(np.maximum(resampled(heights, rows, columns), 0))
    return np.asarray(np.minimum(roots * (BANDS - 1), BANDS - 1), np.int64)


def _draw_ball(chart: Chart, cut: Slice) -> None:
    """The weights whose penalty equals the optimum's."""
    l1, l2 = (part[cut.pair] for part in cut.objective.penalties())
    if cut.optimum is None or not (l1.any() or l2.any()):
        return

    def penalty(x: Floats, y: Floats) -> Floats:
        total: Floats = l1[0] * np.abs(x) + l2[0] * x**2 + l1[1] * np.abs(y) + l2[1] * y**2
        return total

    with np.errstate(all="ignore"):
        inside = penalty(*np.meshgrid(*chart.grid(*chart.dot_shape))) <= penalty(
            *cut.optimum[cut.pair]
        )
    name = "L1 + L2" if l1.any() and l2.any() else "L1" if l1.any() else "L2"
    chart.dots(edges(inside), chart.palette.strong, f"{name} ball")
