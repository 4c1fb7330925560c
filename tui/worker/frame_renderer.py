"""One experiment on show: its run, its study, and the frames drawn of them."""

from collections.abc import Hashable
from time import monotonic
from typing import TYPE_CHECKING, Any

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.core.contract import Diagnosis
from fitscope.solvers.training.diagnosis import diagnose

from ..plots.content import PaneContent
from ..views.context import Trace, ViewContext
from ..views.cursor import reading
from ..views.layout import Box, arrange
from ..views.model.pane import summary
from ..views.panes import draw
from ..views.training.surface import slice_of
from .messages import FrameReady, RunStatus, View
from .playback import Playback

if TYPE_CHECKING:
    from .study import LiveStudy

BORDER_COLUMNS, BORDER_ROWS = 4, 2


class FrameRenderer:
    def __init__(self, prepared: PreparedExperiment, playback: Playback) -> None:
        self.prepared, self.playback = prepared, playback
        self.traces: tuple[Trace, ...] = ()
        self.study: LiveStudy | None = None
        self._memo: dict[Hashable, Any] = {}
        self._last_diagnosis: Diagnosis | None = None
        self._diagnosed: object = None
        self._next_diagnosis = 0.0

    def study_for(self, view: View) -> "LiveStudy | None":
        """A study starts when it is first looked at."""
        racing = view.tab == "surface" and self.prepared.experiment.get("study.kind") == "compare"
        if self.study is None and (view.tab == "study" or racing):
            from .study import LiveStudy

            study = LiveStudy(self.prepared.experiment)
            self.study = study if view.tab == "study" or study.races_optimizers else None
        return self.study

    def scene(self, view: View) -> ViewContext:
        run, ahead = self.playback.run, self.playback.ahead
        raced = self.study.traces() if self.study and view.tab == "surface" else ()
        traces = raced or self.traces
        return ViewContext(
            self.prepared, run, run.snapshot(), view.options, traces, ahead, self._memo
        )

    def boxes(self, view: View) -> list[Box]:
        classes = bool(self.prepared.source.data.n_classes)
        return arrange(view.tab, classes, view.width, view.height, view.zoom)

    def picture(self, box: Box, scene: ViewContext, view: View) -> PaneContent:
        width, height = max(box.width - BORDER_COLUMNS, 0), max(box.height - BORDER_ROWS, 0)
        if view.tab == "study" and (study := self.study_for(view)):
            return study.draw(box.pane, scene.page(width), height)
        return draw(box.pane, scene, width, height)

    def frame(self, run: int, view: View, pins: int) -> FrameReady:
        scene = self.scene(view)
        panes = tuple((box, self.picture(box, scene, view)) for box in self.boxes(view))
        box, first = panes[0]
        told = (
            reading(box.pane, scene, first.region, view.cursor)
            if view.cursor and first.region
            else ""
        )
        return FrameReady(run, view, panes, self._standing(scene, view, pins), told)

    def _standing(self, scene: ViewContext, view: View, pins: int) -> RunStatus:
        run, model, playback = scene.run, scene.model, self.playback
        cut = slice_of(scene) if view.tab == "surface" else None
        result = self.study.result if self.study else None
        studied = result if view.tab == "study" else None
        running = self.study is not None and self.study.running
        return RunStatus(
            "paused" if run.ending is None and not playback.moving else run.status,
            *(run.steps, playback.reach, playback.length, run.settings.steps.noun, run.seconds),
            summary=summary(scene),
            message=studied.message if studied else model.message,
            diagnosis=None if view.tab == "study" else self._diagnosis(scene),
            warnings=(*(studied or model).warnings, *self.prepared.warnings),
            n_pinned=pins,
            parameter_names=tuple(cut.objective.names()) if cut else (),
            study_progress=((result.done, result.total) if result else (0, 1)) if running else None,
            winner=result.winner if result else None,
        )

    def _diagnosis(self, scene: ViewContext) -> Diagnosis | None:
        """While the run moves it is redone now and then, for a tenth of the time at most."""
        state, began = (scene.run.steps, scene.run.status), monotonic()
        if state != self._diagnosed and (not self.playback.moving or began > self._next_diagnosis):
            self._last_diagnosis = diagnose(scene.run, scene.model, self.prepared.sets)
            self._diagnosed = state
            self._next_diagnosis = monotonic() + max(0.3, 10 * (monotonic() - began))
        return self._last_diagnosis
