"""The objective as a function of one or two of its parameters."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective, Objective

from ..context import ViewContext

CORNER_PULL = 0.6
"""The gradient of a zero weight, as a fraction of its L1 penalty, that shows a corner best."""


@dataclass(frozen=True, eq=False)
class Landscape:
    """A run's objective, and what is known of it."""

    objective: Objective
    centre: Floats
    """The optimum if it is known, and otherwise the starting point."""
    optimum: Floats | None
    lowest: float | None
    """The objective at the optimum."""
    labels: tuple[str, ...]
    """A name for each entry of θ, such as "weight of x"."""

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """Evaluate the objective at each row."""
        if isinstance(self.objective, BatchObjective):
            return self.objective.values(thetas)
        return np.array([self.objective.value(theta) for theta in thetas])

    def importances(self) -> Floats:
        """How much the objective rises when each weight is zeroed; or failing that, its size."""
        if self.lowest is None:
            return np.abs(self.centre)
        return self.values(self.centre * (1 - np.eye(len(self.centre)))) - self.lowest


@dataclass(frozen=True, eq=False)
class ObjectiveSlice:
    """The objective as two entries of θ vary. The rest stay at the landscape's centre."""

    landscape: Landscape
    pair: list[int]

    @property
    def objective(self) -> Objective:
        return self.landscape.objective

    def thetas(self, x: Floats, y: Floats) -> Floats:
        """Return a whole θ for each point of the slice."""
        thetas = np.tile(self.landscape.centre, (len(x), 1))
        thetas[:, self.pair] = np.column_stack([x, y])
        return thetas

    def values(self, x: Floats, y: Floats) -> Floats:
        """Evaluate the objective at each point of the slice."""
        return self.landscape.values(self.thetas(x, y))


def landscape_of(context: ViewContext) -> Landscape | None:
    """Return the run's landscape, or None if no optimizer moves few enough weights to keep."""
    stepper, positions = context.run.stepper, context.run.history.positions
    if not isinstance(stepper, HasObjective) or not positions or not len(positions[0]):
        return None

    def make() -> Landscape:
        objective = stepper.landscape() if context.objective is None else context.objective
        optimum = objective.optimum() if isinstance(objective, BatchObjective) else None
        terms = {term.name for term in context.run.problem.terms}
        scaled = " (scaled)" * (context.run.settings.feature_config.scale != "none")
        labels = tuple(_label(name, terms) + scaled for name in objective.names())
        if optimum is None:
            return Landscape(objective, positions[0], None, None, labels)
        return Landscape(objective, optimum, optimum, objective.value(optimum), labels)

    return context.cached("landscape", None, make)


def objective_slice_of(context: ViewContext) -> ObjectiveSlice | None:
    """Return the slice that the surface shows, or None if the run has no surface."""
    if (landscape := landscape_of(context)) is None or len(landscape.centre) < 2:
        return None
    requested = context.options.surface_axes
    return context.cached(
        "objective slice", requested, lambda: ObjectiveSlice(landscape, _pair(landscape, requested))
    )


def _label(name: str, terms: set[str]) -> str:
    if name in terms:
        return f"weight of {name}"
    output, _, term = name.partition(": ")
    return f"{output}: weight of {term}" if term in terms else name


def _pair(landscape: Landscape, requested: tuple[str, ...]) -> list[int]:
    """Choose the requested weights, or a corner of the lasso, or else the two that matter most."""
    names, importances = list(landscape.objective.names()), landscape.importances()
    chosen = [names.index(name) for name in dict.fromkeys(requested) if name in names]
    if len(chosen) >= 2:
        return chosen[:2]
    order = sorted(
        range(len(names)), key=lambda i: (names[i].endswith("intercept"), -importances[i])
    )
    if chosen:
        return [chosen[0], next(index for index in order if index != chosen[0])]
    return _corner(landscape) or sorted(order[:2])


def _corner(landscape: Landscape) -> list[int]:
    """Pair a weight that the L1 penalty has shrunk with one that it has set to zero."""
    l1, optimum = landscape.objective.penalties()[0], landscape.optimum
    if optimum is None:
        return []
    kept, zeros = (np.flatnonzero((l1 > 0) & ((optimum == 0) == zero)) for zero in (False, True))
    if not (len(kept) and len(zeros)):
        return []
    # The ball is as wide as the kept weight, and it should be about as wide as the shrinkage.
    sizes = np.abs(np.log(np.abs(optimum[kept]) / l1[kept]))
    pulls = np.abs(landscape.objective.gradient(optimum)[zeros]) / l1[zeros]
    return [int(kept[sizes.argmin()]), int(zeros[np.abs(pulls - CORNER_PULL).argmin()])]
