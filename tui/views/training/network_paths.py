"""Other runs on a network's objective, projected on the plane of this one."""

from typing import NamedTuple

import numpy as np

from ..context import ViewContext
from ..traces import styled_traces, trace_marker
from .network_plane import NetworkPlane, Projection, before_divergence


class OtherPath(NamedTuple):
    label: str
    style: str
    marker: str
    is_pinned: bool
    path: Projection
    """The part to draw. A pinned run keeps pace with this one as it plays."""
    framed: Projection
    """The part that the axes should hold."""


def other_paths(context: ViewContext, plane: NetworkPlane) -> list[OtherPath]:
    run = context.run
    traces = [t for t in context.traces if t.same_objective and t.history.checkpoints]
    others = []
    for style, trace in styled_traces(context, [] if context.is_untrained else traces):
        checkpoints = trace.history.checkpoints
        start = checkpoints[-1].leader
        path = plane.project(checkpoints, start)
        framed = path.until(before_divergence(checkpoints, start)[-1].step)
        if trace.pinned:
            is_paced = trace.noun in (None, run.settings.steps.noun) and run.ending is None
            path = path.until(run.steps if is_paced else np.inf)
        marker = trace_marker(context, trace)
        others.append(OtherPath(trace.label, style, marker, trace.pinned, path, framed))
    return others
