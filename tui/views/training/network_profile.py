"""A network's profile: its objective along a straight line, beside that of the run's steps."""

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.runtime.blas import single_threaded_blas

from ...plots.axis import spanning
from ...plots.content import PaneContent
from ..captions import first_that_fits, with_notes
from ..context import ViewContext
from .network_paths import other_paths
from .network_plane import plane_notes, plane_of, plane_step_text, spans_named_weight

CURVE_POINTS = 100
MAX_HEIGHT = 2  # times the path's highest objective: a higher part of the curve goes off the top


@single_threaded_blas
def network_profile(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the line from the start to the end (Goodfellow and others, 2015), or along a weight."""
    palette, plane = context.palette, plane_of(context, for_profile=True)
    path, others = plane.shown_path(context), other_paths(context, plane)
    whole, name = plane.project(plane.fitted, plane.start), plane.directions[0].name
    is_weight = spans_named_weight(context)
    at = plane_step_text(context, plane)
    # Along the run's own line, the start is at 0 and the end at 1.
    zero, unit = (0.0, 1.0) if name else (whole.x[0], -whole.x[0])
    framed = [whole, *(other.framed for other in others if other.is_pinned)]
    places = (np.concatenate([each.x for each in framed]) - zero) / unit
    room = max(np.ptp(places) / 4, 1.0 if name else 0.0)
    across = spanning(name or f"0 is the start, 1 is {at}", places - room, places + room)
    x = np.linspace(across.low, across.high, min(CURVE_POINTS, plane.n_points))
    curve = context.cached(
        "network profile", (plane, across), lambda: plane.objective.values(zero + unit * x, 0 * x)
    )
    heights = np.concatenate([each.objectives for each in framed])
    top = MAX_HEIGHT * np.max(heights, initial=0, where=np.isfinite(heights))
    up = spanning("objective", heights, np.minimum(curve, top), pad=0.03)
    chart = context.chart(width, height, across, up, ["on the line", "the run", "start", "now"])

    style = palette.colour(1)
    chart.line(x, curve, palette.accent, "on the line")
    for other in others:
        places, values = (other.path.x - zero) / unit, other.path.objectives
        chart.line(places, values, other.style, dashed=not other.is_pinned)
        chart.points(places[-1], values[-1], other.marker, other.style, other.label)
    places, values = (path.x - zero) / unit, path.objectives
    chart.line(places, values, style, "the run" * (len(places) > 1))
    chart.points(places[0], values[0], palette.marker(0, hollow=True), style, "start")
    if not context.is_untrained:
        chart.points(places[-1], values[-1], palette.marker(0), style, "now")

    if is_weight:
        subjects = [f"Objective along {name}, the rest at {at}", f"Objective, the rest at {at}"]
    elif name:
        subjects = [f"Objective on a line through {at}"]
    else:
        subjects = [f"Objective on the straight line from the start to {at}"]
    subjects += ["Objective on a line", "Objective"]
    real = f"objective {number(values[-1], 3)}"
    captions = f"{real}, at a distance of {number(path.distances[-1], 2)} from the line", real
    title = with_notes(context, width, subjects, plane_notes(context, plane))
    return chart.render(title, first_that_fits(context, width, *captions))
