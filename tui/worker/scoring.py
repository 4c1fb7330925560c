"""Scoring every row of a finished run in the background, so that no request waits for it."""

import math
from time import monotonic

from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.runtime.pausing import Work, in_background
from fitscope.solvers.training.loop import Run

from ..views.metrics.evaluation import MAX_SAMPLE_ROWS

SLICE_SECONDS = 0.04


class BackgroundScoring:
    """Computes the `Result` of a run that has ended. Until then the panes score a sample."""

    def __init__(self, prepared: PreparedExperiment, run: Run) -> None:
        self.run = run
        self.result: Result | None = None
        self._work = self._score(Result(prepared, run))

    @staticmethod
    def is_needed(prepared: PreparedExperiment, run: Run) -> bool:
        """Whether the run has a usable final model, and more rows than the panes' sample."""
        is_large = any(len(rows) > MAX_SAMPLE_ROWS for rows in prepared.sets.values())
        return is_large and run.status not in ("running", "diverged")

    def advance(self) -> None:
        """Wait a moment for the result."""
        deadline = monotonic() + SLICE_SECONDS
        for _ in self._work:
            if monotonic() >= deadline:
                break

    def cancel(self) -> None:
        self._work.close()

    def _score(self, result: Result) -> Work[None]:
        # The snapshot is taken here, so that the other thread never touches the stepper.
        _ = result.model
        yield from in_background(lambda: (result.scores, result.baseline), math.inf)
        self.result = result
