"""The optimum of a convex objective, for the Surface view and for judging a run."""

from dataclasses import replace

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.resolution import resolve
from .base import Optimizer
from .objective import EmpiricalRisk

MAX_OPERATIONS = 1e9
"""The limit on rows × weights², which keeps the search to a fraction of a second."""


def find_optimum(objective: EmpiricalRisk) -> Floats | None:
    """Return the optimum; None if there is none, no exact optimizer applies, or it is costly."""
    if (objective.n_samples + objective.size) * objective.size**2 > MAX_OPERATIONS:
        return None
    given = objective.settings
    sections = {"features": given.features, "model": given.model, "regularizer": given.regularizer}
    settings = resolve(sections, given.task, given.n_classes)
    if not settings.optimizer_spec.exact:
        return None
    try:
        solver = settings.start(replace(objective.problem, warm=None, warm_state=None))
        solver.advance(settings.stopping.max_steps)
    except InputError:
        return None
    assert isinstance(solver, Optimizer)
    with np.errstate(all="ignore"):
        unbounded = objective.separates(solver.theta)
    return solver.position() if solver.ending and not unbounded else None
