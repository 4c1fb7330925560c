"""Scoring a finished run in such a way that Ctrl-C does not wait for a large table."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.core.contract import Diagnosis
from fitscope.solvers.linear.inference.validity import NoInferenceError
from fitscope.solvers.runtime.clock import solver_time
from fitscope.solvers.training.loop import Run

from ..views.sampling import sample_rows
from .interruption import InterruptHandler

PREDICTION_SECONDS = 0.1
"""About how long predicting each set may take after Ctrl-C."""
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 20, 50_000
MAX_SAMPLE_CELLS = 2_000_000
MAX_UNSAMPLED_ROWS = 2000  # a table this small is always scored whole


@dataclass(frozen=True, eq=False)
class SampledResult(Result):
    """A result whose scores come from a sample of each set."""

    sample: Result
    """The same run's result on the sampled rows alone."""

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        return self.sample.scores

    @cached_property
    def baseline(self) -> dict[str, dict[str, Any]]:
        return self.sample.baseline

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """Only a run that diverged is diagnosed, since a diagnosis may read every row."""
        return self.sample.diagnosis if self.diverged else None

    @cached_property
    def inference(self) -> NoInferenceError:
        return NoInferenceError("the run was interrupted", "Let it finish.")

    @property
    def warnings(self) -> list[str]:
        sizes = ", ".join(f"{len(r):,} {name}" for name, r in self.sample.prepared.sets.items())
        warning = f"To stop at once, only a sample was scored ({sizes} rows)."
        return [*super().warnings, warning]


def score_run(prepared: PreparedExperiment, run: Run, interrupts: InterruptHandler) -> Result:
    """Score every row; or after Ctrl-C, as many as can be scored in a moment."""
    result = Result(prepared, run)
    if not interrupts.requested:
        with suppress(KeyboardInterrupt), interrupts.immediate():
            _ = result.scores, result.baseline, result.inference
            return result
    if len(prepared.source.data) <= MAX_UNSAMPLED_ROWS:
        return result
    max_rows = _affordable_rows(result)
    if all(len(rows) <= max_rows for rows in prepared.rows.values()):
        return result
    rows = {name: rows[sample_rows(len(rows), max_rows)] for name, rows in prepared.rows.items()}
    return SampledResult(prepared, run, Result(replace(prepared, rows=rows), run))


def result_json(result: Result) -> dict[str, Any]:
    """The result as JSON. A streamed run's counts all its rows, and says which were scored."""
    whole, prepared = result.as_json(), result.prepared
    if not prepared.source.streamed:
        return whole
    from fitscope.solvers.optimizers.streaming.run import StreamedRun

    run = result.run
    assert isinstance(run, StreamedRun)
    scored = result.sample.prepared if isinstance(result, SampledResult) else prepared
    stream = {
        "epochs": run.stepper.epochs_done,
        "chunks_per_epoch": run.history.chunks_per_epoch,
        "scored_rows": {name: len(rows) for name, rows in scored.rows.items()},
        "objective_rows": prepared.sizes["train"]
        if run.has_exact_objective
        else len(prepared.train),
    }
    counts = {"rows": prepared.source.n_rows, **prepared.sizes, "stream": stream}
    return whole | {"data": whole["data"] | counts}


def _affordable_rows(result: Result) -> int:
    """Time ever more predictions, to find about how many fit in `PREDICTION_SECONDS`."""
    model, X = result.model, result.prepared.train.X
    limit = max(min(MAX_SAMPLE_ROWS, MAX_SAMPLE_CELLS // len(model.terms)), MIN_SAMPLE_ROWS)
    n_rows = MIN_SAMPLE_ROWS
    while n_rows < limit:
        began = solver_time()
        model.predict_encoded(X[: n_rows // 2])
        if solver_time() - began > PREDICTION_SECONDS / 6:
            return n_rows
        n_rows *= 3
    return limit
