"""The paths of θ, update by update and start by start.

A history keeps one θ for each step. The others come from training a small problem a second time.
"""

from dataclasses import dataclass, replace
from typing import Protocol, Self, runtime_checkable
from weakref import WeakKeyDictionary

import numpy as np

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasObjective
from fitscope.solvers.core.contract import Stepper
from fitscope.solvers.runtime.blas import single_threaded_blas
from fitscope.solvers.runtime.clock import solver_time
from fitscope.solvers.training.checkpoints import starts_of
from fitscope.solvers.training.history import History

from ..context import Trace, ViewContext

MAX_UPDATES = 6000  # of all starts together
MAX_SECONDS = 0.3
MAX_CELLS = 100_000  # rows times weights
MAX_STARTS = 50


@runtime_checkable
class _HasUpdates(Protocol):
    def updates_per_epoch(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Path:
    """The points that one start of an optimizer has visited."""

    steps: Floats
    """The run's step at each point. An update within an epoch has a fraction."""
    thetas: Floats
    is_stochastic: bool = False
    """Its updates are on batches of the rows."""
    detailed_until: float = np.inf
    """After this step there are only the points that the history keeps."""

    def until(self, step: float) -> Self:
        count = max(1, int(np.searchsorted(self.steps, step, side="right")))
        return replace(self, steps=self.steps[:count], thetas=self.thetas[:count])


def own_paths(context: ViewContext) -> list[Path]:
    """Return the path of each start of this run, as far ahead as the run is known."""
    history, stepper = context.whole_history, context.run.stepper
    return context.cached(
        "paths",
        history.steps[-1],
        lambda: _paths(context.prepared, history, _updates_per_epoch(stepper) > 1),
    )


def trace_paths(trace: Trace) -> list[Path]:
    """Return the path of each start of another run."""
    if trace.prepared is None:
        return [recorded_path(trace.history)]
    return _paths(trace.prepared, trace.history, _may_batch(trace.prepared))


def recorded_path(history: History) -> Path:
    return Path(np.array(history.steps, np.float64), np.array(history.positions))


def _may_batch(prepared: PreparedExperiment) -> bool:
    optimizer = prepared.settings.optimizer
    return "sampling" in optimizer and optimizer.get("batch_size") != "all"


def _paths(prepared: PreparedExperiment, history: History, has_batches: bool) -> list[Path]:
    n_starts = prepared.settings.optimizer.get("starts", 1)
    if not has_batches and n_starts == 1:
        return [recorded_path(history)]
    if len(prepared.train) * len(history.positions[0]) > MAX_CELLS or n_starts > MAX_STARTS:
        return [replace(recorded_path(history), is_stochastic=has_batches, detailed_until=0)]
    if prepared not in _REPLAYS:
        _REPLAYS[prepared] = _Replay(prepared)
    return _REPLAYS[prepared].paths(history)


def _updates_per_epoch(stepper: Stepper) -> int:
    first = starts_of(stepper)[0]
    return first.updates_per_epoch() if isinstance(first, _HasUpdates) else 1


class _Replay:
    """A second run of an experiment, which keeps the θ of every start after every step."""

    def __init__(self, prepared: PreparedExperiment) -> None:
        settings = prepared.settings
        self._stepper = prepared.start(history=False).stepper
        n_batches = _updates_per_epoch(self._stepper)
        self._is_stochastic, self._per_step = n_batches > 1, 1
        # The paths of several starts would be a tangle if each showed its updates.
        if n_batches > 1 and settings.optimizer["step"] == "epoch" and len(self._positions()) == 1:
            settings = replace(
                settings,
                optimizer={**settings.optimizer, "step": "update"},
                stop={**settings.stop, "max_steps": settings.stopping.max_steps * n_batches},
            )
            self._stepper = replace(prepared, settings=settings).start(history=False).stepper
            self._per_step = n_batches
        self._stepper.advance(0)
        self._thetas, self._seconds = [self._positions()], 0.0
        self._made: tuple[int, list[Path]] = -1, []

    def _positions(self) -> list[Floats]:
        starts: list[HasObjective] = starts_of(self._stepper)
        return [start.position() for start in starts]

    def paths(self, history: History) -> list[Path]:
        if self._made[0] != (last := history.steps[-1]):
            self._advance_to(last)
            self._made = last, self._joined(recorded_path(history))
        return self._made[1]

    @single_threaded_blas
    def _advance_to(self, step: int) -> None:
        """Replay whole steps, for as long as the budgets last."""
        stepper, began = self._stepper, solver_time()
        affordable = MAX_UPDATES // len(self._thetas[0]) // self._per_step
        while stepper.steps < min(step, affordable) * self._per_step and not stepper.ending:
            if self._seconds + solver_time() - began > MAX_SECONDS:
                break
            stepper.advance(1)
            self._thetas.append(self._positions())
        self._seconds += solver_time() - began

    def _joined(self, recorded: Path) -> list[Path]:
        """Go on along the recorded path from where the replay stopped."""
        n_steps = min((len(self._thetas) - 1) // self._per_step, int(recorded.steps[-1]))
        thetas = np.array(self._thetas[: n_steps * self._per_step + 1])
        steps, later = np.arange(len(thetas)) / self._per_step, recorded.steps > n_steps
        until = n_steps if later.any() else np.inf
        if thetas.shape[1] > 1:  # the recorded path leaps to whichever start leads
            return [Path(steps, start, False, until) for start in thetas.swapaxes(0, 1)]
        steps = np.append(steps, recorded.steps[later])
        whole = np.vstack([thetas[:, 0], recorded.thetas[later]])
        return [Path(steps, whole, self._is_stochastic, until)]


_REPLAYS = WeakKeyDictionary[PreparedExperiment, _Replay]()
"""A pinned run outlives the cache of the run beside which it is drawn, so its replay is here."""
