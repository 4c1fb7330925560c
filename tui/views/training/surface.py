"""The surface pane: the objective over two weights, with the optimizer's path across it."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasObjective

from ...plots.axis import spanning
from ...plots.content import PaneContent
from ..captions import first_that_fits, with_notes
from ..context import ViewContext
from .contours import CONTOUR, DEEPEST_SHADE, draw_contours
from .drawn_paths import DrawnRun, draw_runs, other_runs
from .framing import close_up, has_round_contours, whole_frame
from .network_plane import has_plane
from .network_surface import network_surface
from .no_weights import in_place_of
from .objective_slice import ObjectiveSlice, landscape_of, objective_slice_of
from .paths import Path, own_paths, trace_paths
from .penalty_ball import PenaltyBall, ball_of
from .profile import profile_pane

UNPENALISED = "no penalty"


@dataclass(frozen=True, eq=False)
class _Frame:
    """The points that the axes must hold."""

    whole: Floats
    has_equal_units: bool
    close_up: tuple[float, Floats] | None = None
    unpenalised: Floats | None = None
    """The minimum of the loss alone."""


def surface_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the objective's contours, the optimum, the paths and the penalty's ball."""
    if has_plane(context):
        return network_surface(context, width, height)
    if (slice_ := objective_slice_of(context)) is None:
        if landscape_of(context):
            return profile_pane(context, width, height)
        return in_place_of("surface", context, width, height)
    palette, run, landscape = context.palette, context.run, slice_.landscape
    paths = [path.until(0) if context.is_untrained else path for path in own_paths(context)]
    others, ball = other_runs(context, trace_paths), ball_of(slice_)
    # A descent follows the objective, but for an exact method the picture is of the answer.
    has_own_start = run.settings.optimizer.get("init", "auto") != "auto"
    is_about_paths = has_own_start or _pinned(others) or not run.settings.optimizer_spec.exact
    constraint = None if is_about_paths else ball
    frame = _frame(context, slice_, [*paths, *_pinned(others)], constraint)
    zoom = frame.close_up if frame.close_up and run.steps >= frame.close_up[0] else None

    x, y = (
        spanning(landscape.labels[index], values, pad=0.04)
        for index, values in zip(slice_.pair, zoom[1] if zoom else frame.whole, strict=True)
    )
    own, others = _own_run(context, paths, others)
    named = ["optimum", constraint.name, CONTOUR, UNPENALISED] if constraint else []
    named = named or [own.label, "optimum", *(o.label for o in others if not o.is_previous)]
    shape_is_kept = frame.has_equal_units and not zoom
    chart = context.chart(width, height, x, y, named, shape="equal" if shape_is_kept else "fill")

    star, is_now_shown = palette.symbol("★", "*"), not context.is_untrained
    chart.add_legend(own.marker, own.style, own.label * (is_now_shown and not constraint))
    for other in others:
        chart.add_legend(other.marker, other.style, other.label * (not other.is_previous))
    chart.add_legend(star, palette.strong, "" if landscape.optimum is None else "optimum")
    if ball:
        across, up = ball.outline()
        name = "ball" if context.options.is_panel else ball.name  # panels share one legend
        chart.line(across, up, palette.strong, name, behind=not constraint)
    draw_contours(chart, context, slice_, constraint)
    if frame.unpenalised is not None:
        across, up = frame.unpenalised
        chart.points(across, up, "+", f"bold {palette.accent}", UNPENALISED)
    if not constraint:
        draw_runs(chart, slice_.pair, [*others, own], names_start=not zoom)
    elif run.ending is None:
        draw_runs(chart, slice_.pair, [own], names_start=False)
    assert isinstance(run.stepper, HasObjective)
    now = run.stepper.position()[slice_.pair]
    if is_now_shown:
        chart.points(now[0], now[1], own.marker, own.style, own.label * (run.ending is None))
    if landscape.optimum is not None:
        across, up = landscape.optimum[slice_.pair]
        chart.points(across, up, star, palette.strong)

    if (deepest := palette.heat(DEEPEST_SHADE).background) and not constraint:
        chart.add_legend(palette.bar_sample, deepest, "low")

    notes = _notes(context, slice_, [*paths, *_pinned(others)], is_zoomed=bool(zoom))
    name = "Loss and penalty" if constraint else "Objective"
    title = with_notes(context, width, [name], notes)
    return chart.render(title, _caption(context, slice_, now, width))


def _pinned(others: list[DrawnRun]) -> list[Path]:
    return [path for other in others if not other.is_previous for path in other.paths]


def _own_run(
    context: ViewContext, paths: list[Path], others: list[DrawnRun]
) -> tuple[DrawnRun, list[DrawnRun]]:
    """Return this run and the rest. If a compared run took the same path, it is drawn as that."""
    palette, steps = context.palette, context.run.steps
    for other in others if not context.is_untrained else ():
        if not other.is_previous and np.array_equal(other.paths[0].thetas, paths[0].thetas):
            own = DrawnRun(other.label, other.style, other.marker, paths, steps)
            return own, [run for run in others if run is not other]
    return DrawnRun("now", palette.colour(1), palette.marker(0), paths, steps), others


def _frame(
    context: ViewContext, slice_: ObjectiveSlice, paths: list[Path], ball: PenaltyBall | None
) -> _Frame:
    def around_paths() -> _Frame:
        whole = whole_frame(slice_, paths)
        may_zoom = not (context.options.is_panel or context.is_untrained)
        zoom = close_up(slice_, paths) if may_zoom else None
        return _Frame(whole, has_round_contours(slice_, whole), zoom)

    def around_ball(ball: PenaltyBall) -> _Frame:
        optimum, minimum = slice_.landscape.centre[slice_.pair], ball.unpenalised_minimum()
        if minimum is None:
            return _Frame(1.3 * ball.outline(), has_equal_units=True)
        radius = np.linalg.norm(minimum - optimum)
        contour = np.column_stack([minimum - radius, minimum + radius])
        return _Frame(np.hstack([ball.outline(), contour]), True, unpenalised=minimum)

    if ball:
        return context.cached("ball frame", slice_, lambda: around_ball(ball))
    ends = [(len(path.steps), path.thetas[-1].tobytes()) for path in paths]
    return context.cached("frame", (slice_, ends, context.is_untrained), around_paths)


def _notes(
    context: ViewContext, slice_: ObjectiveSlice, paths: list[Path], *, is_zoomed: bool
) -> list[str]:
    """Say how the picture differs from the whole truth, most important first."""
    landscape, run, notes = slice_.landscape, context.run, []
    for name in context.options.surface_axes:
        if name not in slice_.objective.names():
            notes.append(f"there is no weight {name}")
    if len(landscape.centre) > 2:
        fixed_at = "start" if landscape.optimum is None else "optimum"
        notes.append(f"2 of {len(landscape.centre)} weights, the rest at the {fixed_at}")
    noun, until = run.settings.steps.noun, min(path.detailed_until for path in paths)
    has_starts = run.settings.optimizer.get("starts", 1) > 1
    if until < run.steps and has_starts:
        notes.append(f"the starts up to {noun} {until:,}" if until else "the best start only")
    elif until < run.steps:
        notes.append(f"updates up to {noun} {until:,}" if until else "one point per epoch")
    elif any(path.is_stochastic for path in paths):
        notes.append("every update")
    return notes + ["zoomed in on the optimum"] * is_zoomed


def _caption(context: ViewContext, slice_: ObjectiveSlice, now: Floats, width: int) -> str:
    landscape, value = slice_.landscape, context.run.stepper.objective()
    name = "start" if context.is_untrained else "now"

    def point(theta: Floats, digits: int) -> str:
        return f"({number(theta[0], digits)}, {number(theta[1], digits)})"

    texts = [f"{name} {point(now, 3)}, objective {number(value)}", f"objective {number(value)}"]
    if landscape.optimum is not None and landscape.lowest is not None:
        best, lowest = landscape.optimum[slice_.pair], number(landscape.lowest)
        here = f"{name} {point(now, 4)}, objective {number(value)}"
        texts = [
            f"{here} · optimum {point(best, 4)}, objective {lowest}",
            f"{here} · optimum {point(best, 4)}, {lowest}",
            f"{texts[0]} · optimum {point(best, 3)}, {lowest}",
            f"{texts[0]} · optimum {lowest}",
            f"{texts[1]} · optimum {lowest}",
            texts[1],
        ]
    texts += [f"objective {number(value, digits)}" for digits in (3, 2)]
    return first_that_fits(context, width, *texts, number(value))
