"""What the worker does with each request, and the work that it does between requests."""

import math
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np

from fitscope.presets.assignments.columns import check_columns
from fitscope.presets.data.loaded_data import LoadedData
from fitscope.presets.data.loading import load_data, read_data_section
from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare_loaded
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.runtime.clock import compiling
from fitscope.solvers.runtime.pausing import MAX_INLINE_SLICES

from ..errors import describe_error
from ..kiosk import Kiosk
from ..views.editing import change_at
from . import messages
from .background import BackgroundTask
from .blank import BlankRenderer
from .comparison import Comparison, only_edits_differ
from .export import download, export
from .frame_renderer import FrameRenderer
from .inbox import Inbox
from .playback import MAX_PACED_CELLS, Playback
from .time_limit import stop_overdue_work

TICK_SECONDS = 0.01
POINTS_PER_FRAME = 5000
SLOW_FRAME_SECONDS = 0.03
ACTION_HOLD_SECONDS = 1.0
QUIET_SEEK_SECONDS = 0.3  # a seek that is over this soon shows only where it ends
LONG_WAIT_SECONDS = 0.5  # after this long without a frame, the app gets a progress message


class RequestHandler:
    """Trains and draws in short turns, so that a new request never waits long."""

    def __init__(self, inbox: Inbox, send: Callable[[messages.Reply], None]) -> None:
        self._inbox, self._send = inbox, send
        self._run_id, self._view, self._speed = 0, messages.View(), 1.0
        self._renderer: FrameRenderer | None = None
        self._blank: BlankRenderer | None = None
        self._waiting_actions: list[messages.PlotAction] = []
        self._hold_actions_until = 0.0
        self._comparison = Comparison()
        self._app_is_ready, self._frame_is_stale, self._draw_after = True, False, 0.0
        self._report_wait_after = math.inf
        self.has_drawn = False
        self.kiosk: Kiosk | None = None
        compiling.on_compile = self._report_compiling
        np.seterr(all="ignore")

    def take_turn(self) -> None:
        """Handle the requests that have arrived, work for a moment, and draw if a frame is due."""
        for request in self._inbox.take_all(self.idle_seconds()):
            self._handle(request)
        if self._renderer and not self._is_replaced():
            with self._reporting_failure():
                self._work(self._renderer)
        elif self._blank and self._frame_is_wanted():
            self._send(self._blank.render_frame(self._run_id, self._view))
            self._app_is_ready, self._frame_is_stale, self.has_drawn = False, False, True

    def idle_seconds(self) -> float | None:
        """Return how long to wait for a request, or None if there is nothing else to do."""
        if (renderer := self._renderer) is None:
            return None
        playback = renderer.playback
        is_training = playback.is_playing and (playback.at_full_speed or playback.run.within_step)
        compared = renderer.compared_for(self._view)
        if compared and compared.is_behind(playback.run):
            return 0
        if is_training or self._is_studying(renderer) or renderer.pending_task(self._view):
            return 0
        is_waiting = playback.is_playing or renderer.pending.is_busy or self._frame_is_wanted()
        return TICK_SECONDS if is_waiting else None

    def _handle(self, request: messages.Request) -> None:
        match request:
            case messages.Ready():
                self._app_is_ready = True
                return
            case messages.Start():
                with self._reporting_failure():
                    self._start(request)
                self._hold_actions_until, waiting = 0.0, self._waiting_actions
                self._waiting_actions = []
                for action in () if request.new_experiment else waiting:
                    self._handle(action)
            case messages.PlotAction() if monotonic() < self._hold_actions_until:
                self._waiting_actions.append(request)
            case messages.View():
                if self._renderer and request.options.attack != self._view.options.attack:
                    self._drop_attack_study(self._renderer, request)
                self._view = request
            case messages.Speed(factor):
                self._speed = factor
            case Kiosk():
                self.kiosk = request
            case _:
                try:
                    self._act_on_run(request)
                except Exception as error:
                    self._send(messages.Notification(describe_error(error), failed=True))
        self._frame_is_stale = True

    def _drop_attack_study(self, renderer: FrameRenderer, view: messages.View) -> None:
        """Its keys have changed, so it starts again when it is next shown."""
        if renderer.study and renderer.prepared.experiment.study_kind in ATTACKS:
            renderer.study.cancel()
            renderer.study = None
            if view.tab == "study" and not view.options.concealed:
                renderer.playback.paused = False

    def _work(self, renderer: FrameRenderer) -> None:
        playback = renderer.playback
        playback.speed = renderer.pending.speed = self._speed
        self._frame_is_stale |= renderer.pending.has_news
        if playback.is_playing:
            if playback.advance() or not playback.is_playing:
                self._frame_is_stale = True
            elif playback.run.within_step:
                run, steps = playback.run, playback.run.settings.steps
                step = f" {steps.noun} {run.steps + 1:,}" if steps.iterative else ""
                self._report_long_wait(f"Training{step}")
        if (compared := renderer.compared_for(self._view)) and compared.is_behind(playback.run):
            compared.follow(playback.run, TICK_SECONDS)
            self._frame_is_stale = True
        if self._is_studying(renderer) and renderer.study:
            renderer.study.advance()
            self._frame_is_stale = True
        if self.kiosk and (text := stop_overdue_work(renderer, self.kiosk.run_seconds)):
            self._send(messages.Notification(text, failed=True))
            self._frame_is_stale = True
        if task := renderer.pending_task(self._view):
            task.wait()
            if task.value is None:
                self._report_long_wait(task.label)
            else:
                self._frame_is_stale = True
        if self._frame_is_wanted() and (not playback.is_playing or monotonic() >= self._draw_after):
            self._draw(renderer)

    def _frame_is_wanted(self) -> bool:
        return self._frame_is_stale and self._app_is_ready and self._view.width > 0

    def _is_studying(self, renderer: FrameRenderer) -> bool:
        study = renderer.study_for(self._view)
        return study is not None and study.has_work and not renderer.playback.paused

    def _draw(self, renderer: FrameRenderer) -> None:
        began = monotonic()
        self._render(renderer)
        ended = monotonic()
        # A solver at full speed gets half of the time; two thirds if frames are slow.
        solver_seconds = (ended - began) * (1 if ended - began < SLOW_FRAME_SECONDS else 2)
        self._draw_after = ended + (solver_seconds if renderer.playback.at_full_speed else 0)
        self._report_wait_after = ended + LONG_WAIT_SECONDS

    def _render(self, renderer: FrameRenderer) -> None:
        """Send a frame. A large problem's is drawn on a thread, so that a new run can drop it."""
        render = partial(
            renderer.render_frame, self._run_id, self._view, len(self._comparison.pins)
        )
        # At worst, as for nearest neighbours, each predicted point costs a pass over the table.
        operations = POINTS_PER_FRAME * renderer.playback.run.problem.design.size
        # A frame is worth dropping once it takes one slice, where a solver's call may take several.
        task = BackgroundTask("Drawing", render, operations * MAX_INLINE_SLICES)
        self._frame_is_stale, self._report_wait_after = False, monotonic() + LONG_WAIT_SECONDS
        renderer.pending.begin_frame()
        while task.value is None and not self._is_replaced():
            self._report_long_wait(task.label)
            task.wait()
        task.cancel()
        if task.value:
            renderer.pending.end_frame()
            goes_on = renderer.pending.is_busy or self._is_studying(renderer)
            studied = _studied_value(renderer)
            self._send(replace(task.value, studied=studied, is_provisional=goes_on))
            self._app_is_ready, self._frame_is_stale, self.has_drawn = False, False, True

    def _is_replaced(self) -> bool:
        """Return whether a newer run is waiting in the inbox."""
        newest = self._inbox.newest_start
        return newest is not None and newest.run_id != self._run_id

    def _start(self, request: messages.Start) -> None:
        self._run_id, self._report_wait_after = request.run_id, math.inf
        self._send(messages.Progress(self._run_id, "Starting"))
        step, paused = 0.0, request.paused
        before = self._renderer.prepared if self._renderer else None
        if self._renderer and request.in_place:
            step, paused = self._renderer.playback.position, self._renderer.playback.paused
        elif self._renderer:
            self._comparison.remember(self._renderer.prepared, self._renderer.playback)
        self._drop_run()  # which also frees a large problem before the next is made
        if request.new_experiment:
            self._comparison.forget_previous()

        before = before if before and before.source.data.X.size <= MAX_PACED_CELLS else None
        section, source = self._load(request)
        try:
            prepared = prepare_loaded(request.experiment, section, source)
            if request.assignment:
                check_columns(request.assignment, prepared)
            playback = Playback(prepared, paused=paused)
        except InputError as error:
            if source.limits is None:
                raise
            self._blank = BlankRenderer(source, section["edits"], str(error))
            return
        self._renderer = FrameRenderer(prepared, playback, self._comparison.attacks)
        self._renderer.traces = self._comparison.traces(prepared)
        # Someone who paints points wants their effect, and not the training over again.
        is_edit = before is not None and only_edits_differ(before, prepared)
        is_instant = is_edit or not prepared.settings.steps.iterative
        self._seek(playback, math.inf if request.at_end or (is_instant and not paused) else step)

    def _drop_run(self) -> None:
        renderer, self._renderer, self._blank = self._renderer, None, None
        if renderer:
            renderer.close()

    def _load(self, request: messages.Start) -> tuple[Section, LoadedData]:
        experiment = request.experiment

        def report_loading(label: str, fraction: float) -> None:
            # A newer run on the same file needs the table too, so only other rows end this.
            newest = (self._inbox.newest_start or request).experiment
            if _rows_needed(newest) != _rows_needed(experiment):
                raise CancelledError
            self._send(messages.Progress(self._run_id, label, fraction))

        section = read_data_section(experiment.section("data"))
        source = load_data(section, experiment.seed, report_loading)
        described = source.title, source.data.target, source.columns, bool(source.image)
        self._send(messages.Loaded(self._run_id, *described))
        return section, source

    def _seek(self, playback: Playback, step: float) -> None:
        playback.seek(step)
        self._draw_after = monotonic() + (0 if playback.target_step is None else QUIET_SEEK_SECONDS)

    def _act_on_run(self, request: messages.Request) -> None:
        if (renderer := self._renderer) is None:
            if self._blank and isinstance(request, messages.PlotAction):
                self._change_settings(self._blank.change_at(request, self._view))
            if isinstance(request, messages.Export):
                raise InputError("There is no model yet. Fix the settings first.")
            return
        playback = renderer.playback
        match request:
            case messages.Pause(paused):
                is_playing = playback.is_playing or self._is_studying(renderer)
                playback.pause(is_playing if paused is None else paused)
            case messages.Seek(steps, notches, fraction):
                # The end of the run has nothing to hold still, and a pause would hold its study.
                playback.paused = fraction is None or fraction < 1
                self._seek(playback, playback.step_at(steps, notches, fraction))
            case messages.Pin(keep):
                if keep:
                    self._comparison.pin(renderer.prepared, playback)
                    experiment = self._view.with_attack(renderer.prepared.experiment)
                    self._comparison.attacks.pin(renderer.prepared, experiment)
                else:
                    self._comparison.clear()
                renderer.traces = self._comparison.traces(renderer.prepared)
            case messages.PlotAction(action, cells, class_index):
                context, box = renderer.context_for(self._view), renderer.boxes(self._view)[0]
                if region := renderer.draw_pane(box, context, self._view).region:
                    values = change_at(action, context, region, cells, class_index)
                    self._change_settings(values, starts_run=action != "attack")
            case messages.CompareKept():
                entries = self._comparison.side_by_side(renderer.prepared)
                self._change_settings({"view.compare": entries})
            case messages.CancelStudy():
                if renderer.study:
                    renderer.study.cancel()
            case messages.Export():
                draw_main = partial(renderer.draw_main, self._view)
                if self.kiosk:
                    self._send(download(request, renderer.prepared, playback.run, draw_main))
                else:
                    done = export(request, renderer.prepared, playback.run, draw_main, self._send)
                    self._send(messages.Notification(done))

    def _change_settings(self, values: Mapping[str, Any], *, starts_run: bool = True) -> None:
        """Ask the app for a change. The next action builds on it, so it waits for the new run."""
        self._send(messages.SettingsChanged(self._run_id, values))
        self._hold_actions_until = monotonic() + ACTION_HOLD_SECONDS * starts_run

    def _report_long_wait(self, label: str) -> None:
        """Tell the app once. It shows the label, with a spinner, until the next frame."""
        if not self._frame_is_stale and monotonic() >= self._report_wait_after:
            self._report_wait_after = math.inf
            self._send(messages.Progress(self._run_id, label))

    def _report_compiling(self, kernel: str) -> None:
        name = kernel.strip("_").replace("_", " ")
        self._send(messages.Progress(self._run_id, f"Compiling {name}", compiling=True))
        self._frame_is_stale = True

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except CancelledError:  # a newer run is waiting in the inbox
            self._drop_run()
        except Exception as error:
            self._send(messages.RunFailed(self._run_id, describe_error(error)))
            with suppress(Exception):  # a solver that has failed may fail again as it is closed
                self._drop_run()


def _rows_needed(experiment: Experiment) -> object:
    """What decides the rows that are read. A streamed file is split as it is read."""
    if experiment.get("data.stream"):
        return experiment.section("data"), experiment.get("seed")
    return experiment.get("data.file")


def _studied_value(renderer: FrameRenderer) -> dict[str, Any]:
    if renderer.study is None:
        return {}
    from fitscope.solvers.attacks.result import AttackResult  # with the studies, which are slow

    result = renderer.study.result
    return {result.key: result.shown} if isinstance(result, AttackResult) else {}
