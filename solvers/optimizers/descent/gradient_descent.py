"""Gradient descent, by any update rule and schedule. A step is an epoch, or one update."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from ...common.data import Floats
from ...common.formatting import number
from ...core.capabilities import ExplanationSection
from ...core.contract import Diagnosis, Termination
from ...runtime.pausing import checkpoint, is_long, slice_length
from ..base import Optimizer
from ..objective import EmpiricalRisk
from ..plateau import Plateau
from . import proximal
from .convergence import ConvergenceTest, is_near_minimum
from .curvature import Curvature
from .diagnostics import DescentMonitor
from .epoch import DescentConfig, RunUpdates, epoch_loop
from .explanation import rule_section, step_section
from .fused import distance_and_norm
from .learning_rate import automatic_rate
from .sampling import RowOrder
from .state import DescentState

MAX_NORM = 1e100
PLATEAU_EPOCHS, PLATEAU_UPDATES = 5, 100  # between two checks for a plateau
MIN_PLATEAU_CHECKS = 8
MIN_UPDATES_TO_JUDGE = 30


class GradientDescent(Optimizer[EmpiricalRisk]):
    def __init__(
        self, curvature: Curvature, config: DescentConfig, theta: Floats, stream: int
    ) -> None:
        self.state = DescentState.at(theta)
        super().__init__(curvature.objective, self.state.theta)
        self.config, self._curvature = config, curvature
        self._stream = stream
        self._monitor = DescentMonitor(curvature, theta)
        self._epoch_start = theta
        self._n_updates = self._epochs_below_tol = 0
        self._test = ConvergenceTest(self.risk, self.stop.tolerance)
        self._plateau, self._next_probe = Plateau(), 0
        self._offset = self.risk.offset()
        self._is_slowing = True
        """The last epoch moved θ so little that `cost` allows for an optimality test."""

    def _prepare(self) -> None:
        self._order = RowOrder(self.risk.n_samples, self.risk.settings.seed, self._stream)
        if self.config.automatic:
            self.config = self.config.with_rate(automatic_rate(self._curvature, self.config))
        self._run_updates = self._epoch_loop()

    def _iterate(self) -> None:
        config, first = self.config, self._n_updates
        if first % config.n_batches == 0:
            self._epoch_start = self.theta.copy()
            self._order.draw(config.sampling)
            if self.risk.has_l1:
                proximal.begin_epoch(self.state)

        self._n_updates += 1 if config.by_update else config.n_batches
        self._update(first, self._n_updates)

        moved, norm = distance_and_norm(self.theta, self._epoch_start)
        if self._offset is not None:
            norm = distance_and_norm(self.theta, self._offset)[0]
        if self._n_updates % config.n_batches == 0:
            self._end_epoch(moved, norm)
        elif not norm < MAX_NORM or self.finished:
            self._test_divergence(norm)

    def _update(self, first: int, stop: int) -> None:
        """Make the updates in slices, between which a cancelled run can end."""
        while stop - first > self._slice_length:
            self._run_updates(self.state, self._order.rows, first, first + self._slice_length)
            first += self._slice_length
            checkpoint()
        self._run_updates(self.state, self._order.rows, first, stop)

    def _end_epoch(self, moved: float, norm: float) -> None:
        config, tolerance = self.config, self.stop.tolerance
        if self.risk.properties.singular:
            self._test_plateau()
            self._test_divergence(norm)
            return
        self._epochs_below_tol = self._epochs_below_tol + 1 if moved <= tolerance * norm else 0
        if self._epochs_below_tol and tolerance:
            # Noise, or a turn of the momentum, can keep θ still for one epoch by chance.
            steady = config.rule.is_plain and (config.n_batches == 1 or config.automatic)
            has_time = self._is_slowing or not is_long(self._test.cost())
            if has_time and (steady or self._epochs_below_tol >= 3):
                is_stuck = not moved and config.rule.is_plain and config.n_batches == 1
                self._test_optimality(is_stuck=is_stuck)
        self._is_slowing = moved <= 1000 * tolerance * norm
        self._test_divergence(norm)

    def _test_plateau(self) -> None:
        """θ never settles on a singular objective, so the value is watched in its place."""
        risk, tolerance = self.risk, self.stop.tolerance
        epoch = self._n_updates // self.config.n_batches
        interval = self._plateau_interval
        self._is_slowing = (epoch + 1) % interval == 0
        if epoch % interval or not tolerance:
            return
        self._plateau = self._plateau.after(risk.value(self.theta), tolerance * risk.loss_scale())
        if not self._plateau.is_reached or epoch < self._next_probe:
            return
        self._next_probe = 2 * epoch
        if self._fault():
            self._stall()
        elif is_near_minimum(risk, self.theta, tolerance):
            self._converge("the objective has stopped falling")

    @cached_property
    def _plateau_interval(self) -> int:
        """Few rows make short epochs, and there must be time for several checks all the same."""
        longest = self.risk.settings.steps.limit // MIN_PLATEAU_CHECKS
        return max(PLATEAU_EPOCHS, min(PLATEAU_UPDATES // self.config.n_batches, longest))

    def _test_optimality(self, *, is_stuck: bool) -> None:
        value, epoch = self.risk.value(self.theta), self._n_updates // self.config.n_batches
        max_epochs = epoch * self.stop.max_steps / self.steps
        if self._test.passes(self.theta, value):
            self._converge(
                f"θ changed by under {number(self.stop.tolerance)} of its length, at a minimum"
            )
        elif is_stuck or self._test.has_stalled(value, epoch, max_epochs):
            self._stall()

    def _fault(self) -> Diagnosis | None:
        fault = super()._fault()
        if self.risk.properties.singular and (fault or self._n_updates >= MIN_UPDATES_TO_JUDGE):
            return self._monitor.overshooting(self.config, self.theta, fault) or fault
        return fault

    def _cause_of_stall(self) -> Diagnosis:
        lowest = self._test.lowest
        return self._fault() or self._monitor.cause_of_stall(self.config, self.theta, lowest)

    def _cause_of_limit(self) -> Diagnosis | None:
        is_ill_conditioned = self.risk.uneven_scaling() or self._monitor.alike_powers
        return self._slow_progress if is_ill_conditioned else None

    def _test_divergence(self, norm: float) -> None:
        if not norm < MAX_NORM:  # go back to the last θ that can be drawn
            self.theta[:] = self.state.before if self.config.by_update else self._epoch_start
            self.state.before[:] = self.theta
        elif self.finished:
            at_limit = self.steps >= self.stop.max_steps
            if not self._monitor.ended_diverged(self.config, self.theta, at_limit=at_limit):
                return
        elif not self._monitor.is_diverging(self.config, self.theta, norm):
            return
        self.ending = Termination("diverged", self._monitor.divergence(self.config, self.steps))

    def _epoch_loop(self) -> RunUpdates:
        loop, self._update_cost = epoch_loop(self.risk, self.config)
        self._slice_length = slice_length(self._update_cost)
        return loop

    def cost(self) -> float:
        if not self.is_prepared:
            return self._curvature.cost() if self.config.automatic else self.risk.n_samples
        n_updates = 1 if self.config.by_update else self.config.n_batches
        ends_epoch = (self._n_updates + n_updates) % self.config.n_batches == 0
        may_end = (ends_epoch and self._is_slowing) or self.steps + 1 == self.stop.max_steps
        may_test = may_end and self.stop.tolerance > 0
        return self._update_cost * n_updates + (self._test.cost() if may_test else 0)

    def detached(self) -> Self:
        successor = super().detached()
        successor.state = self.state.copy()
        successor.theta, successor._test = successor.state.theta, copy(self._test)
        if self.is_prepared:
            successor._order = self._order.copy()
        return successor

    def updates_per_epoch(self) -> int:
        return self.config.n_batches

    def warnings(self) -> Sequence[str]:
        return [*super().warnings(), *self._monitor.warnings(self.config)]

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        if not self.is_prepared:
            return None
        monitor, config = self._monitor, self.config
        if self.ending.status == "diverged" if self.ending else monitor.must_diverge(config):
            return monitor.rate_too_large(config)
        is_cut_short = self.finished and not self.has_converged
        return super().diagnose() or (self._slow_progress if is_cut_short else None)

    @cached_property
    def _slow_progress(self) -> Diagnosis | None:
        """The diagnosis of a run that has reached its step limit far from the optimum."""
        return self._monitor.slow_progress(self.config, self.theta)

    def _row_to_explain(self) -> tuple[Floats, int]:
        """When a step is one update, its first row is worked at the θ from which it began."""
        if not (self.config.by_update and self.steps):
            return super()._row_to_explain()
        return self.state.before, int(self.config.batch(self._order.rows, self._n_updates - 1)[0])

    def _last_rate(self) -> float:
        t = self._n_updates - 1
        return self.config.rate(self.config.batch(self._order.rows, t), t)

    def _explain(self) -> Sequence[ExplanationSection]:
        rule = rule_section(self._curvature, self.config)
        diverged = self.ending is not None and self.ending.status == "diverged"
        if not self.steps or (diverged and np.array_equal(self.theta, self.state.before)):
            return (rule,)
        last = self._order.rows, self._n_updates - 1, self._last_rate()
        return rule, step_section(self.risk, self.config, self.state, *last)
