"""The weights that are offered as the axes of the surface or the profile."""

import numpy as np

from fitscope.solvers.core.capabilities import HasObjective

from ..context import ViewContext
from .network_plane import before_divergence, has_plane
from .objective_slice import objective_slice_of

MAX_CHOICES = 200


def weight_choices(context: ViewContext) -> tuple[str, ...]:
    """Name every weight; or of a large network, those that have moved furthest, in θ's order."""
    if not has_plane(context):
        slice_ = objective_slice_of(context)
        return tuple(slice_.objective.names()) if slice_ else ()
    stepper, history = context.run.stepper, context.whole_history
    assert isinstance(stepper, HasObjective)

    def choose() -> tuple[str, ...]:
        start, names = history.checkpoints[-1].leader, stepper.landscape().names()
        path = before_divergence(history.checkpoints, start)
        moves = np.nan_to_num(np.abs(path[-1].thetas[start] - path[0].thetas[start]))
        count = min(MAX_CHOICES, len(moves))
        return tuple(names[i] for i in sorted(np.argpartition(-moves, count - 1)[:count].tolist()))

    known = history.steps[-1].bit_length(), history.is_complete
    return context.cached("weight choices", known, choose)
