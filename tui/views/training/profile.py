"""The profile pane: the objective along one weight, with its tangent and the steps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective
from fitscope.solvers.training.history import History

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..captions import first_that_fits
from ..context import ViewContext
from .drawn_paths import DrawnRun, mark_steps, other_runs
from .framing import framed_part
from .network_plane import has_plane
from .network_profile import network_profile
from .no_weights import in_place_of
from .objective_slice import Landscape, landscape_of
from .paths import recorded_path
from .profile_curve import along, choose_weight, has_local_minima, landmarks, lowest_along

CURVE_POINTS = 160
SLOW_CURVE_POINTS = 24  # where each is a pass over the rows
TANGENT_LENGTH = 0.25  # of the plot, on each side of the point


@dataclass(frozen=True, eq=False)
class _Profile:
    index: int
    x: Axis
    y: Axis
    lowest_curve: Floats | None
    """With local minima, the lowest objective that the other weight gives at each x."""
    end: float = 0.0
    """Where the run ends, as far as that may be shown."""


def profile_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the objective along one weight. Each step is at the objective that it really had."""
    if has_plane(context):
        return network_profile(context, width, height)
    if (landscape := landscape_of(context)) is None:
        return in_place_of("profile", context, width, height)
    palette, run = context.palette, context.run
    others = other_runs(context, lambda trace: [recorded_path(trace.history)])
    profile = _profile(context, landscape, others)
    index, pinned = profile.index, [other.label for other in others if not other.is_previous]
    named = ["now", "tangent", "minimum", *pinned]
    chart = context.chart(width, height, profile.x, profile.y, named)

    assert isinstance(run.stepper, HasObjective)
    theta, value = run.stepper.position(), run.stepper.objective()
    weights, curve = _curve(context, landscape, profile, chart, theta)
    slope = context.cached(
        "slope", (index, theta.tobytes()), lambda: _slope(landscape, theta, index)
    )
    name = "start" if context.is_untrained else "now"
    chart.add_legend(palette.marker(0), palette.colour(1), name)
    chart.line(weights, curve, palette.accent)
    off_curve = abs(np.interp(theta[index], weights, curve) - value)
    if profile.lowest_curve is None or off_curve < (chart.y.high - chart.y.low) / chart.rows:
        length = TANGENT_LENGTH / (1 if profile.lowest_curve is None else 4)
        _draw_tangent(chart, theta[index], value, slope, length)

    for other in others:
        _draw_other_run(chart, other, index)
    x, y = _steps(run.history, index)
    if x[-1] != theta[index]:  # a long run's history leaves some steps out
        x, y = np.append(x, theta[index]), np.append(y, value)
    chart.line(x, y, palette.colour(1))
    mark_steps(chart, x, y, palette.colour(1), "" if context.is_untrained else "steps")
    chart.points(x[0], y[0], palette.marker(0, hollow=True), palette.colour(1), "start")
    if landscape.optimum is not None and landscape.lowest is not None:
        star = palette.symbol("★", "*")
        chart.points(landscape.optimum[index], landscape.lowest, star, palette.strong, "minimum")
        if profile.lowest_curve is not None:
            _label_landmarks(chart, weights, curve, landscape.lowest, profile.end)
    chart.points(theta[index], value, palette.marker(0), palette.colour(1))

    is_flat = abs(slope) * (chart.x.high - chart.x.low) < 1e-5 * (chart.y.high - chart.y.low)
    here = f"{name} {number(theta[index])}, objective {number(value)}"
    captions = [
        f"{here}, slope {0 if is_flat else number(slope, 3)}" if np.isfinite(slope) else here,
        here,
        f"objective {number(value)}",
    ]
    if landscape.optimum is not None and landscape.lowest is not None:
        best = f"minimum {number(landscape.lowest)} at {number(landscape.optimum[index])}"
        captions.insert(0, f"{captions[0]} · {best}")
    caption = first_that_fits(context, width, *captions, number(value))
    return chart.render(_title(context, landscape, profile, width), caption)


def _profile(context: ViewContext, landscape: Landscape, others: list[DrawnRun]) -> _Profile:
    own = context.run.history if context.is_untrained else context.whole_history
    histories = [own, *(o.trace.history for o in others if o.trace and o.trace.pinned)]
    requested = context.options.surface_axes

    def make() -> _Profile:
        index = choose_weight(landscape, own.positions[0], requested)
        counts = [framed_part(recorded_path(history), landscape) for history in histories]
        x, y = np.hstack([_steps(h, index)[:, :n] for h, n in zip(histories, counts, strict=True)])
        label, centre = landscape.labels[index], landscape.centre[index]
        if has_local_minima(landscape, index):
            across = spanning(label, centre / 4, 4 * centre, 1.2 * x, 0.8 * x)
            curve = lowest_along(landscape, index, _weights(across, CURVE_POINTS))
            # The curve matters more than a start far above it. Its labels need room at each end.
            up = spanning("objective", curve, curve.min() - np.ptp(curve) / 10, pad=0.08)
            return _Profile(index, across, up, curve, own.positions[-1][index])
        reach = np.abs(x[np.isfinite(x)] - centre).max() or abs(centre) or 1
        across = spanning(label, [centre - reach, centre + reach], pad=0.08)
        through_centre = along(landscape, landscape.centre, index, _weights(across, 9))
        return _Profile(index, across, spanning("objective", y, through_centre, pad=0.04), None)

    ends = [(id(history), history.steps[-1]) for history in histories]
    return context.cached("profile", (requested, ends), make)


def _weights(axis: Axis, count: int) -> Floats:
    return np.linspace(axis.low, axis.high, count)


def _curve(
    context: ViewContext, landscape: Landscape, profile: _Profile, chart: Chart, theta: Floats
) -> tuple[Floats, Floats]:
    if profile.lowest_curve is not None:
        return _weights(profile.x, CURVE_POINTS), profile.lowest_curve
    is_quick = isinstance(landscape.objective, BatchObjective)
    weights = _weights(chart.x, CURVE_POINTS if is_quick else SLOW_CURVE_POINTS)
    held = np.delete(theta, profile.index).tobytes()
    return weights, context.cached(
        "profile curve",
        (profile.index, chart.x, held),
        lambda: along(landscape, theta, profile.index, weights),
    )


def _slope(landscape: Landscape, theta: Floats, index: int) -> float:
    """Return the derivative. At a corner of the L1 penalty, it is the one nearest to zero."""
    objective = landscape.objective
    smooth, l1 = objective.gradient(theta)[index], objective.penalties()[0][index]
    return float(
        smooth + (l1 * np.sign(theta[index]) if theta[index] else -np.clip(smooth, -l1, l1))
    )


def _steps(history: History, index: int) -> Floats:
    return np.array([[theta[index] for theta in history.positions], history.objective])


def _draw_tangent(chart: Chart, x: float, y: float, slope: float, length: float) -> None:
    across, up = chart.x.high - chart.x.low, chart.y.high - chart.y.low
    reach = np.array([-1, 1]) * length / np.hypot(1.5 / across, slope / up)
    chart.line(x + reach, y + slope * reach, chart.palette.strong, "tangent")


def _draw_other_run(chart: Chart, other: DrawnRun, index: int) -> None:
    assert other.trace
    count = len(other.paths[0].until(other.shown_until).steps)
    x, y = _steps(other.trace.history, index)[:, :count]
    if other.trace.pinned:
        chart.line(x, y, other.style)
        mark_steps(chart, x, y, other.style)
    else:
        chart.line(x, y, chart.palette.faint, dashed=True)
    chart.points(x[-1], y[-1], other.marker, other.style, other.label)


def _label_landmarks(
    chart: Chart, weights: Floats, curve: Floats, lowest: float, near: float
) -> None:
    """Name the nearest landmark of each kind: a minimum below the curve, a plateau above it."""
    row = (chart.y.high - chart.y.low) / (chart.rows - 1)
    found = sorted(landmarks(curve, lowest), key=lambda mark: -abs(weights[mark.position] - near))
    for name, at in {mark.name: mark.position for mark in found}.items():
        level = np.clip(curve[at] + (row if name == "plateau" else -row), chart.y.low, chart.y.high)
        if name == "local minimum":  # it starts at its minimum, and leads away from the global one
            arrow, is_right = chart.palette.symbol("↑", "^"), at > curve.argmin()
            text = f"{arrow} {name}" if is_right else f"{name} {arrow}"
            side: Literal["left", "right"] = "left" if is_right else "right"
            chart.text(weights[at], level, text, chart.palette.strong, align=side)
        else:
            chart.text(weights[at], level, name, chart.palette.strong, align="centre")


def _title(context: ViewContext, landscape: Landscape, profile: _Profile, width: int) -> str:
    labels = landscape.labels
    title = f"Objective along the {labels[profile.index]}"
    if len(labels) == 1:
        return first_that_fits(context, width, title, "Objective")
    other = f"the {labels[1 - profile.index]}" if len(labels) == 2 else "the other weights"
    held = "as now" if profile.lowest_curve is None else "at its best"
    short = f"Objective, with {other} {held}", f"Objective, the rest {held.replace('its ', '')}"
    return first_that_fits(context, width, f"{title}, with {other} {held}", *short, "Objective")
