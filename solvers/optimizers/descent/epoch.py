"""The epoch loop: for each batch, measure the gradient and update θ."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from ...common.data import Ints
from ..objective import EmpiricalRisk
from .proximal import proximal_step
from .schedules import Schedule
from .state import DescentState
from .update_rules import UpdateRule

PYTHON_UPDATE_COST = 30_000  # the plain loop's overhead for each update, in operations


@dataclass(frozen=True)
class DescentConfig:
    """The settings of a gradient optimizer, with every "auto" worked out."""

    rule: UpdateRule
    schedule: Schedule
    automatic: bool
    """The learning rate comes from the data."""
    batch_size: int
    n_batches: int
    sampling: str
    by_update: bool
    """A step is one update, and not one epoch."""
    ignores_batch_size: bool
    """Batches were asked for, and the objective cannot take them."""

    def with_rate(self, rate: float) -> Self:
        return replace(self, schedule=replace(self.schedule, rate=rate))

    def batch(self, order: Ints, t: int) -> Ints:
        """Return the rows of update number t, counted from 0."""
        first = t % self.n_batches * self.batch_size
        return order[first : first + self.batch_size]

    def rate(self, rows: Ints, t: int) -> float:
        """A short last batch takes a shorter step, so that every row counts the same."""
        return self.schedule.at(t) * (len(rows) / self.batch_size)


def run_updates(
    objective: EmpiricalRisk,
    config: DescentConfig,
    state: DescentState,
    order: Ints,
    first: int,
    stop: int,
) -> None:
    """Make the updates numbered from `first` up to `stop`, which lie within one epoch."""
    for t in range(first, stop):
        rows, point = config.batch(order, t), config.rule.gradient_point(state)
        gradient = objective.gradient_for_update(point, rows if config.n_batches > 1 else None, t)
        change, rates = config.rule.update(state, gradient, config.rate(rows, t), t + 1)
        state.before[:], state.gradient[:] = state.theta, gradient
        if objective.has_l1:
            state.theta[:] = proximal_step(state, change, rates * objective.l1)
        else:
            state.theta[:] += change


RunUpdates = Callable[[DescentState, Ints, int, int], None]


class HasFusedEpoch(ABC):
    """An objective may offer `run_updates` as one compiled loop. A test holds the two equal."""

    @abstractmethod
    def fused_epoch(self, config: DescentConfig) -> RunUpdates | None:
        """Return the compiled loop, or None if there is no kernel for these settings."""


def epoch_loop(objective: EmpiricalRisk, config: DescentConfig) -> tuple[RunUpdates, float]:
    """The fastest loop for this objective, and roughly the operations in one of its updates."""
    fused = objective.fused_epoch(config) if isinstance(objective, HasFusedEpoch) else None
    overhead = 2 * objective.size if fused else 10 * objective.size + PYTHON_UPDATE_COST
    cost = objective.pass_cost() / config.n_batches + overhead
    return fused or partial(run_updates, objective, config), cost
