"""The experiment that the app shows: its run, its study, and the frames drawn of them."""

from collections.abc import Hashable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ..errors import describe_error
from ..plots.content import PaneContent, TerminalStyle
from ..plots.text_layout import notice
from ..views.compared import ComparedRuns
from ..views.context import Trace, ViewContext
from ..views.cursor import readout
from ..views.layout import arrange, panes_of
from ..views.panes import SCORED_PANES, STUDY_PANES, draw
from ..views.pending import PendingWork
from ..views.tiling import BORDER_COLUMNS, BORDER_ROWS, Box
from ..views.training.weight_choices import weight_choices
from .background import BackgroundTask, optimum_task, scoring_task
from .kept_attacks import KeptAttacks
from .messages import FrameReady, RunStatus, View
from .playback import Playback
from .side_panes import SidePaneTurns
from .status import StatusReporter

if TYPE_CHECKING:
    from .study import LiveStudy


class FrameRenderer:
    """Draws the frames of one experiment, and starts the work that a view needs."""

    def __init__(
        self, prepared: PreparedExperiment, playback: Playback, attacks: KeptAttacks | None = None
    ) -> None:
        self.prepared, self.playback = prepared, playback
        self._attacks = attacks or KeptAttacks()
        self.traces: tuple[Trace, ...] = ()
        self.study: LiveStudy | None = None
        self.pending = PendingWork()
        self._compared: ComparedRuns | None = None
        self._compared_entries: tuple[Section, ...] = ()
        self._comparison_error = ""
        self._scoring: BackgroundTask[Result] | None = None
        self._scored_run = playback.run
        self._optimum = optimum_task(playback.run)
        self._cache: dict[Hashable, Any] = {}
        self._reporter = StatusReporter(playback)
        self._turns = SidePaneTurns()

    def study_for(self, view: View) -> "LiveStudy | None":
        """Return the study, which starts when a view first shows it."""
        is_comparison = self.prepared.experiment.get("study.kind") == "compare"
        run = self.playback.run
        if view.options.concealed and run.steps == 0 and run.ending is None:
            return None
        if self.study is None and (
            view.tab == "study" or (view.tab == "surface" and is_comparison)
        ):
            study = self._new_study(view.with_attack(self.prepared.experiment))
            self.study = study if view.tab == "study" or study.shares_objective else None
        return self.study

    def _new_study(self, experiment: Experiment) -> "LiveStudy":
        if experiment.study_kind in ATTACKS:
            from .attack_study import LiveAttack

            run = self._attacks.begin(self.prepared, experiment)
            return LiveAttack(run, self._attacks, lambda: self.playback.speed)
        from .study import LiveStudy

        return LiveStudy(experiment)

    def compared_for(self, view: View) -> ComparedRuns | None:
        """Return the runs to draw side by side, which start when a view first asks for them."""
        if view.compare != self._compared_entries:
            if self._compared:
                self._compared.close()
            self._compared, self._compared_entries, self._comparison_error = None, view.compare, ""
            try:
                self._compared = ComparedRuns(self.prepared, view.compare) if view.compare else None
            except InputError as error:  # the run itself is still worth showing
                self._comparison_error = str(error)
        return self._compared

    def pending_task(self, view: View) -> BackgroundTask[Any] | None:
        """Return the unfinished work that this view is waiting for."""
        if self._scoring and self._scored_run is not self.playback.run:  # it was rewound
            self._scoring.cancel()
            self._scoring = None
        if self._awaits_optimum(view):
            return self._optimum
        task = None if self._scoring else scoring_task(self.prepared, self.playback.run)
        if task and any(box.pane in SCORED_PANES for box in self.boxes(view)):
            self._scoring, self._scored_run = task, self.playback.run
        return self._scoring if self._scoring and self._scoring.value is None else None

    def close(self) -> None:
        """Stop the run, the study and the tasks, so that nothing goes on in the background."""
        self.pending.close()
        for work in (self.study, self._scoring, self._optimum):
            if work:
                work.cancel()
        if self._compared:
            self._compared.close()
        self.playback.close()

    def context_for(self, view: View) -> ViewContext:
        run, scoring = self.playback.run, self._scoring
        studied = (
            self.study.traces()
            if self.study and view.tab == "surface" and not view.options.concealed
            else ()
        )
        compared = self.compared_for(view)
        return ViewContext(
            self.prepared,
            run,
            run.snapshot(),
            view.options,
            studied or self.traces,
            None if view.options.concealed else self.playback.lookahead,
            scoring.value if scoring and self._scored_run is run else None,
            self._optimum.value if self._optimum else None,
            self._cache,
            compared.contexts(view.options) if compared else (),
            self.pending,
        )

    def boxes(self, view: View, context: ViewContext | None = None) -> list[Box]:
        return arrange(
            context or self.context_for(view),
            view.tab,
            view.pane,
            view.width,
            view.height,
            view.zoom,
        )

    def draw_pane(self, box: Box, context: ViewContext, view: View) -> PaneContent:
        """Draw a pane to fit inside its box's border."""
        width, height = box.inner_size
        if box.pane in STUDY_PANES and (study := self.study_for(view)):
            return study.draw(box.pane, context, width, height)
        if box.pane in ("surface", "profile") and self._awaits_optimum(view):
            return notice("Surface", "Finding the optimum…", context.text_layout(width), height)
        return draw(box.pane, context, width, height)

    def draw_main(
        self, view: View, terminal: TerminalStyle, width: int, height: int
    ) -> PaneContent:
        """Draw the view's main pane for another terminal and size, as a figure needs."""
        pane = self.boxes(view)[0].pane
        view = replace(view, options=replace(view.options, terminal=terminal))
        context = self.context_for(view).without_cache()
        box = Box(pane, 0, 0, width + BORDER_COLUMNS, height + BORDER_ROWS)
        return self.draw_pane(box, context, view)

    def render_frame(self, run_id: int, view: View, n_pinned: int) -> FrameReady:
        """Draw every pane of the view, with the run's status and the values at the cursor."""
        context, playback = self.context_for(view), self.playback
        unchanged = (view, playback.run, self.traces) if playback.is_playing else None
        shown = partial(self._shown, context=context, view=view)
        panes = self._turns.draw(self.boxes(view, context), unchanged, shown)
        box, content = panes[0]
        at_cursor = ""
        if view.cursor and content.region:
            at_cursor = readout(box.pane, context, content.region, view.cursor)
        return FrameReady(
            run_id,
            view,
            panes,
            self._status(context, view, n_pinned),
            at_cursor,
            panes_of(context, view.tab, view.pane),
            is_canvas=self.prepared.source.limits is not None,
        )

    def _shown(self, box: Box, context: ViewContext, view: View) -> PaneContent:
        """Draw a pane for the app. One that fails says why, and the run and the others go on."""
        try:
            return replace(self.draw_pane(box, context, view), charts=())
        except CancelledError:
            raise
        except Exception as error:
            width, height = box.inner_size
            layout = context.text_layout(width)
            return notice(f"Cannot draw {box.pane}", describe_error(error), layout, height)

    def _awaits_optimum(self, view: View) -> bool:
        return view.tab == "surface" and self._optimum is not None and self._optimum.value is None

    def _status(self, context: ViewContext, view: View, n_pinned: int) -> RunStatus:
        wants_surface = view.tab == "surface" or view.pane in ("surface", "profile")
        has_surface = wants_surface and not self._awaits_optimum(view)
        status = self._reporter.status(context, view, self.study_for(view))
        is_catching_up = self._compared is not None and self._compared.is_behind(context.run)
        return replace(
            status,
            status="running" if is_catching_up else status.status,
            warnings=(*filter(None, [self._comparison_error]), *status.warnings),
            n_pinned=max(n_pinned, len(self._attacks.pins)),
            parameter_names=weight_choices(context) if has_surface else (),
        )
