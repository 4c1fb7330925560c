"""The objective as a function of two of its parameters."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective, Objective

from ..context import ViewContext


@dataclass(frozen=True, eq=False)
class ObjectiveSlice:
    """The objective as two entries of θ vary. The rest stay at `centre`."""

    objective: Objective
    pair: list[int]
    centre: Floats
    """The optimum if it is known, and otherwise the starting point."""
    optimum: Floats | None

    def thetas(self, x: Floats, y: Floats) -> Floats:
        """Return a whole θ for each point of the slice."""
        thetas = np.tile(self.centre, (len(x), 1))
        thetas[:, self.pair] = np.column_stack([x, y])
        return thetas

    def values(self, x: Floats, y: Floats) -> Floats:
        """Evaluate the objective at each point of the slice."""
        with np.errstate(all="ignore"):
            if isinstance(self.objective, BatchObjective):
                return self.objective.values(self.thetas(x, y))
            return np.array([self.objective.value(theta) for theta in self.thetas(x, y)])


def objective_slice_of(context: ViewContext) -> ObjectiveSlice | None:
    """Return the slice that the surface shows, or None if the run has no surface."""
    stepper, positions = context.run.stepper, context.run.history.positions
    if not isinstance(stepper, HasObjective) or not positions or len(positions[0]) < 2:
        return None

    def make() -> ObjectiveSlice:
        objective = stepper.landscape() if context.objective is None else context.objective
        optimum = objective.optimum() if isinstance(objective, BatchObjective) else None
        centre = positions[0] if optimum is None else optimum
        return ObjectiveSlice(
            objective, _pair(objective, centre, context.options.surface_axes), centre, optimum
        )

    return context.cached("objective slice", context.options.surface_axes, make)


def _pair(objective: Objective, centre: Floats, requested: tuple[str, ...]) -> list[int]:
    """Choose the requested weights, or else the two largest that are not intercepts."""
    names = list(objective.names())
    chosen = [names.index(name) for name in dict.fromkeys(requested) if name in names]
    if len(chosen) == 2:
        return chosen
    order = sorted(
        range(len(names)), key=lambda i: (names[i].endswith("intercept"), -abs(centre[i]))
    )
    return sorted(order[:2])
