"""A network's surface: its objective on a plane through the run's path, and that path."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.runtime.blas import single_threaded_blas

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.grids import resampled
from ..captions import first_that_fits, with_notes
from ..context import ViewContext
from .contours import BANDS, DEEPEST_SHADE
from .directions import Direction
from .drawn_paths import mark_steps
from .network_paths import OtherPath, other_paths
from .network_plane import (
    NetworkPlane,
    Projection,
    plane_notes,
    plane_of,
    plane_step_text,
    spans_named_weight,
)

MARGIN = 0.22  # of the path's extent, on each side
OFF_PLANE = 0.15  # of the path's extent
MAX_DECADES = 4
OFF_LABEL = "off the plane"


@single_threaded_blas
def network_surface(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the objective on the plane. Where the path lies far from the plane, it is dashed."""
    palette, plane = context.palette, plane_of(context)
    path, others = plane.shown_path(context), other_paths(context, plane)
    x, y, extent = _frame(context, plane, path, others, width)
    chart = context.chart(width, height, x, y, ["now", *(o.label for o in others if o.is_pinned)])
    style, ring = palette.colour(1) or palette.strong, palette.marker(0, hollow=True)
    chart.add_legend(ring, style, "start")
    chart.add_legend(palette.marker(0), style, "" if context.is_untrained else "now")
    for other in others:
        chart.add_legend(other.marker, other.style, other.label * other.is_pinned)

    _draw_heights(chart, context, plane)
    for other in others:
        is_off = (other.path.distances > OFF_PLANE * extent) | (not other.is_pinned)
        _draw_path(chart, other.path, is_off, other.style)
        chart.points(other.path.x[-1], other.path.y[-1], other.marker, other.style, other.label)
    is_off = path.distances > OFF_PLANE * extent
    _draw_path(chart, path, is_off, style)
    chart.add_legend(palette.line_sample(dashed=True), style, OFF_LABEL * bool(is_off.any()))
    mark_steps(chart, path.x, path.y, style)
    chart.points(path.x[0], path.y[0], ring, style)
    if not context.is_untrained:
        chart.points(path.x[-1], path.y[-1], palette.marker(0), style)
    for best in np.flatnonzero(path.steps == context.run.best_step):
        chart.points(path.x[best], path.y[best], palette.symbol("★", "*"), palette.strong, "best")
    if deepest := palette.heat(DEEPEST_SHADE).background:
        chart.add_legend(palette.bar_sample, deepest, "low")
    return chart.render(_title(context, plane, width), _caption(context, plane, path, width))


def _frame(
    context: ViewContext, plane: NetworkPlane, path: Projection, others: list[OtherPath], width: int
) -> tuple[Axis, Axis, float]:
    """Return axes around the path that chose the plane, and that path's extent in all of θ."""
    own = plane.project(plane.fitted, plane.start)
    points = np.hstack([[p.x, p.y] for p in (own, *(o.framed for o in others if o.is_pinned))])
    extent = float(np.hypot(np.hypot(np.ptp(own.x), np.ptp(own.y)), own.distances.max())) or 1.0
    sizes = np.ptp(points, axis=1)
    # A straight path, or a weight that hardly moves, needs some room all the same.
    room = np.maximum(MARGIN * sizes, (sizes.max() / 8 or 1.0) * (sizes <= sizes.max() / 8))
    if spans_named_weight(context):
        room = np.maximum(room, 0.5)
    limits = context.cached(
        "plane limits",
        (plane, [o.label for o in others if o.is_pinned]),
        lambda: np.column_stack([points.min(axis=1) - room, points.max(axis=1) + room]),
    )
    if context.run.ending is None and path.objectives[-1] <= path.objectives[0]:
        for ends, now in zip(limits, (path.x[-1], path.y[-1]), strict=True):
            if not ends[0] <= now <= ends[1]:  # the run has gone past what was known
                ends[int(now > ends[1])] = now + np.sign(now - ends[0]) * np.ptp(ends) / 3
    across, up = plane.directions
    if context.options.is_panel:  # their captions give the variance
        return spanning(across.name, limits[0]), spanning(up.name, limits[1]), extent
    x_name = _name(across, " of the path's variance" * (width >= 70))
    return spanning(x_name, limits[0]), spanning(_name(up, ""), limits[1]), extent


def _name(direction: Direction, of_what: str) -> str:
    if direction.share is None or not (direction.name.startswith("direction") or of_what):
        return direction.name
    return f"{direction.name} ({_percent(direction.share)}{of_what})"


def _percent(share: float) -> str:
    return (
        f"{share:.0%}"
        if 0.01 <= share < 0.995 or not share
        else f"{number(100 * share, 3 if share > 0.5 else 1)}%"
    )


def _draw_heights(chart: Chart, context: ViewContext, plane: NetworkPlane) -> None:
    """Shade equal ratios of the objective, and label a few contours with its value."""
    palette = context.palette

    def measure() -> tuple[Floats, np.ndarray, list[float]]:
        n_rows = max(5, int(np.sqrt(plane.n_points / 1.5)))
        shape = n_rows, plane.n_points // n_rows
        values = plane.objective.values(*(v.ravel() for v in np.meshgrid(*chart.grid(*shape))))
        logs = np.log10(np.clip(np.nan_to_num(values, nan=np.inf), 1e-30, 1e60)).reshape(shape)
        high = float(np.quantile(logs, 0.97))
        low = max(float(logs.min()), high - MAX_DECADES)
        fractions = (resampled(logs, *chart.pixel_shape) - low) / max(high - low, 1e-5)
        bands = np.clip(fractions * BANDS, 0, BANDS - 1).astype(np.int64)
        return logs, bands, _round_levels(low, high)

    size = chart.x, chart.y, chart.rows, chart.columns
    logs, bands, levels = context.cached("plane heights", (plane, size), measure)
    chart.shade(bands, [palette.heat(DEEPEST_SHADE * (1 - b / (BANDS - 1))) for b in range(BANDS)])
    texts = [number(level, 6) for level in levels]
    chart.contours(
        logs, np.log10(levels).tolist(), palette.muted or palette.faint, texts=texts, dashed=True
    )


def _round_levels(low: float, high: float) -> list[float]:
    """Choose round values near three evenly spaced exponents of ten."""
    if high - low < 1e-5:
        return []
    digits = max(1, 1 + int(np.ceil(-np.log10(high - low) - 0.3)))
    exponents = low + (high - low) * np.array([0.25, 0.5, 0.8])
    return sorted({float(f"{10**exponent:.{digits}g}") for exponent in exponents})


def _draw_path(chart: Chart, path: Projection, is_off: np.ndarray, style: str) -> None:
    is_dashed = is_off[1:] | is_off[:-1]
    changes = [0, *(1 + np.flatnonzero(np.diff(is_dashed))).tolist(), len(is_dashed)]
    for first, last in zip(changes, changes[1:] if len(is_dashed) else [], strict=False):
        part = slice(first, last + 1)
        chart.line(path.x[part], path.y[part], style, dashed=bool(is_dashed[first]))


def _title(context: ViewContext, plane: NetworkPlane, width: int) -> str:
    at = plane_step_text(context, plane)
    if spans_named_weight(context):
        names = f"Objective over 2 of {plane.basis.shape[1]:,} weights, the rest at {at}"
        return with_notes(
            context,
            width,
            [names, f"Objective, the rest at {at}", "Objective"],
            plane_notes(context, plane),
        )
    subjects = [f"Objective on a plane through {at}", "Objective on a plane", "Objective"]
    if plane.directions[0].share is not None:
        subjects.insert(0, f"Objective on the path's principal plane, through {at}")
    return with_notes(context, width, subjects, plane_notes(context, plane))


def _caption(context: ViewContext, plane: NetworkPlane, path: Projection, width: int) -> str:
    """Compare the real objective with the one that the shading gives at the point's projection."""
    beneath = context.cached(
        "objective on the plane",
        (plane, path.steps[-1]),
        lambda: number(plane.objective.values(path.x[-1:], path.y[-1:])[0], 3),
    )
    real = f"objective {number(path.objectives[-1], 3)}"
    both = f"{real}, on the plane {beneath}"
    texts = [both, real]
    first, second = (each.share for each in plane.directions)
    if first is not None and second is not None:
        held = _percent(min(first + second, 1))
        texts = [
            f"{both} · the plane holds {held} of the path's variance",
            f"{both} · {held} of the variance",
            *([f"{held} of the variance"] if context.options.is_panel else texts),
        ]
    return first_that_fits(context, width, *texts)
