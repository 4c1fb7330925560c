"""The optimum of a convex objective, for the Surface view and for judging a run."""

from dataclasses import replace

from ..common.errors import InputError
from ..core.resolution import resolve
from .base import Optimizer
from .objective import EmpiricalRisk

MAX_OPERATIONS = 1e9
"""The limit on rows × weights², which keeps the search to a fraction of a second."""


def is_quick_to_solve(objective: EmpiricalRisk) -> bool:
    return (objective.n_samples + objective.size) * objective.size**2 <= MAX_OPERATIONS


def solve_exactly(objective: EmpiricalRisk) -> Optimizer[EmpiricalRisk] | None:
    """The finished run of an exact optimizer; None if that refuses, or does not converge."""
    given = objective.settings
    sections = {"features": given.features, "model": given.model, "regularizer": given.regularizer}
    settings = resolve(sections, given.task, given.n_classes)
    if not settings.optimizer_spec.exact:  # the hinge without ridge, whose optimum is not unique
        settings = replace(settings, optimizer={"name": "interior-point"})
    try:
        solver = settings.start(replace(objective.problem, warm=None, warm_state=None))
        assert isinstance(solver, Optimizer)
        solver.run_to_end()
    except InputError:
        return None
    return solver if solver.has_converged else None
