"""Slow work that a view needs on a large table. It runs on a thread, so no request waits for it."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Generic, TypeVar

from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.core.capabilities import BatchObjective, HasObjective, Objective
from fitscope.solvers.runtime.pausing import Work, in_background
from fitscope.solvers.training.loop import Run

from ..views.metrics.evaluation import MAX_SAMPLE_ROWS

Value = TypeVar("Value")

WAIT_SECONDS = 0.04
MAX_INLINE_OPTIMUM = 200_000  # rows times weights


class BackgroundTask(Generic[Value]):
    """A call on another thread. It starts at the first `wait`, and leaves its `value` here.

    A call of few `operations` is made on the waiting thread instead.
    """

    def __init__(self, label: str, call: Callable[[], Value], operations: float = math.inf) -> None:
        self.label = label
        self.value: Value | None = None
        self._work = self._make(call, operations)

    def wait(self) -> None:
        """Wait a moment for the value."""
        deadline = monotonic() + WAIT_SECONDS
        for _ in self._work:
            if monotonic() >= deadline:
                break

    def cancel(self) -> None:
        self._work.close()

    def _make(self, call: Callable[[], Value], operations: float) -> Work[None]:
        self.value = yield from in_background(call, operations)


def scoring_task(prepared: PreparedExperiment, run: Run) -> BackgroundTask[Result] | None:
    """Score every row, if the run has a usable final model and more rows than the panes sample."""
    is_large = any(len(rows) > MAX_SAMPLE_ROWS for rows in prepared.sets.values())
    if not is_large or run.status in ("running", "diverged"):
        return None
    result = Result(prepared, run)
    _ = result.model  # taken here, so that the other thread never touches the stepper

    def score() -> Result:
        _ = result.scores, result.baseline
        return result

    return BackgroundTask("Scoring every row", score)


def optimum_task(run: Run) -> BackgroundTask[Objective] | None:
    """Make a copy of the run's objective and find its optimum, if that may take long."""
    if run.history.checkpoints:  # a network's surface is drawn without an optimum
        return None
    positions = run.history.positions
    if not positions or len(run.problem.y) * len(positions[0]) <= MAX_INLINE_OPTIMUM:
        return None

    def find_optimum() -> Objective:
        stepper = run.replay().stepper  # the run itself goes on using its own objective
        assert isinstance(stepper, HasObjective), "only such a stepper has positions"
        objective = stepper.landscape()
        if isinstance(objective, BatchObjective):
            objective.optimum()
        return objective

    return BackgroundTask("Finding the optimum", find_optimum)
