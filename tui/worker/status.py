"""The state of a run in words and figures, for the lines around the plots."""

from collections.abc import Mapping
from time import monotonic
from typing import TYPE_CHECKING, Any

from fitscope.presets.result import Result, to_json_types
from fitscope.solvers.core.contract import STALLED, Diagnosis
from fitscope.solvers.training.diagnostics import diagnose
from fitscope.solvers.training.streamed_history import step_reached

from ..views.context import ViewContext
from ..views.formatting import model_summary
from .messages import RunStatus, View
from .playback import MAX_PACED_CELLS, Playback

if TYPE_CHECKING:
    from .study import LiveStudy

MIN_DIAGNOSIS_INTERVAL = 0.3
RESULT_KEYS = (
    *("metrics", "status", "steps", "objective"),
    *("parameters", "data", "seconds", "experiment"),
)


class StatusReporter:
    """Describes one run. While a question is open, it tells nothing of the steps to come."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback
        self._diagnosis: Diagnosis | None = None
        self._diagnosed_state: object = None
        self._next_diagnosis = self._next_scores = 0.0
        self._scores: Mapping[str, Any] | None = None

    def status(self, context: ViewContext, view: View, study: "LiveStudy | None") -> RunStatus:
        run, playback, is_concealed = context.run, self._playback, view.options.concealed
        study_result = study.result if study else None
        subject = study_result if study_result and view.tab == "study" else context.model
        warnings = subject.warnings
        if view.tab != "study":  # the status and the diagnosis say that the run has stalled
            warnings = tuple(text for text in warnings if not text.startswith(STALLED))
        shows_this_run = not (view.tab == "study" or view.compare or is_concealed)
        is_assigned = view.with_result and "assignment" in context.prepared.experiment.tables
        checked = study_result if is_assigned and study_result and study_result.complete else None
        return RunStatus(
            status="paused" if run.ending is None and not playback.is_playing else run.status,
            step=run.steps,
            furthest_step=run.steps if is_concealed else playback.furthest_step,
            final_step=None if is_concealed else playback.final_step,
            noun=run.settings.steps.noun,
            seconds=run.seconds,
            summary="" if context.is_untrained or view.compare else _summary(context),
            message=subject.message,
            diagnosis=self._diagnose(context) if shows_this_run else None,
            warnings=(*warnings, *context.prepared.warnings),
            study_progress=study.progress if study else None,
            winner=study_result.winner if study_result else None,
            result=_result(context) if view.with_result and run.ending else None,
            scores=self._scores_so_far(context) if is_assigned and not run.ending else None,
            study=to_json_types(checked.as_json()) if checked else None,
            study_seconds=study.seconds if study else 0.0,
            study_failed=study is not None and study.has_failed,
        )

    def _scores_so_far(self, context: ViewContext) -> Mapping[str, Any] | None:
        """Score a small run. While it plays, this takes at most a tenth of the time."""
        if context.is_untrained or context.prepared.source.data.X.size > MAX_PACED_CELLS:
            return None
        if not self._playback.is_playing or monotonic() > self._next_scores:
            began, self._scores = monotonic(), Result(context.prepared, context.run).scores
            self._next_scores = monotonic() + 10 * (monotonic() - began)
        return self._scores

    def _diagnose(self, context: ViewContext) -> Diagnosis | None:
        """Diagnose the run. While it plays, this takes at most a tenth of the time."""
        run, began = context.run, monotonic()
        state = run.steps, run.status
        is_starting = run.within_step and run.steps == 0
        is_due = not self._playback.is_playing or (began > self._next_diagnosis and not is_starting)
        if state != self._diagnosed_state and is_due:
            self._diagnosis = diagnose(run, context.model, context.prepared.sets)
            self._diagnosed_state = state
            interval = max(MIN_DIAGNOSIS_INTERVAL, 10 * (monotonic() - began))
            self._next_diagnosis = monotonic() + interval
        return self._diagnosis


def _summary(context: ViewContext) -> str:
    """Describe the model, or say how far a streamed run is into its epoch."""
    run = context.run
    if run.ending is None and (part := step_reached(run.history) - run.steps) > 0:
        return f"{part:.0%} of the next"
    return model_summary(context)


def _result(context: ViewContext) -> dict[str, Any]:
    def summarise() -> dict[str, Any]:
        whole = (context.result or Result(context.prepared, context.run)).as_json()
        return {key: whole[key] for key in RESULT_KEYS}

    return context.cached_for_step("result", summarise)
