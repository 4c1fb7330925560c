"""The exact optimum of a linear objective, for the surface and for judging a run."""

from dataclasses import replace

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.resolution import resolve
from .objective import LinearObjective
from .walker import Walker

MOST_WORK = 1e9
"""Of rows × weights², so that asking never takes more than a moment."""


def find_optimum(objective: LinearObjective) -> Floats | None:
    """None if there is none, if no exact solver applies, or if the problem is large."""
    if (objective.rows + objective.size) * objective.size**2 > MOST_WORK:
        return None
    given = objective.settings
    sections = {"features": given.features, "model": given.model, "regularizer": given.regularizer}
    settings = resolve(sections, given.task, given.n_classes)
    start = settings.optimizer_spec.start or settings.model_spec.start
    if start is None or "learning_rate" in settings.optimizer:
        return None
    try:
        solver = start(replace(objective.problem, warm=None), settings)
        solver.advance(settings.stop["max_steps"])
    except InputError:
        return None
    assert isinstance(solver, Walker)
    with np.errstate(all="ignore"):
        unbounded = objective.separates(solver.theta)
    return solver.position() if solver.ending and not unbounded else None
