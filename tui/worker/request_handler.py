"""What the worker does with each request, and between them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import numpy as np

from fitscope.presets.data.loading import load_data, read_data_section
from fitscope.presets.preparation import PreparedExperiment, prepare_loaded
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime.clock import compiling

from ..faults import explained
from ..views.cursor import change_at
from . import messages
from .comparison import Comparison
from .frame_renderer import FrameRenderer
from .playback import Playback

TICK = 0.01
QUICK_FRAME = 0.03
UNSEEN_SEEKING = 0.3  # a replay that is over this soon shows only where it ends


class RequestHandler:
    def __init__(self, send: Callable[[messages.Reply], None]) -> None:
        self._send = send
        self._run, self._view, self._speed = 0, messages.View(), 1.0
        self._showing: FrameRenderer | None = None
        self._comparison = Comparison()
        self._ready, self._stale, self._draw_after = True, False, 0.0
        self.has_drawn = False
        compiling.on_compile = self._announce
        np.seterr(all="ignore")

    def rest(self) -> float | None:
        """How long to wait for a request; None while there is nothing else to do."""
        if (showing := self._showing) is None:
            return None
        if self._studying(showing) or (showing.playback.moving and showing.playback.flat_out):
            return 0
        return TICK if showing.playback.moving or self._owes_a_frame() else None

    def take(self, request: messages.Request) -> None:
        match request:
            case messages.Ready():
                self._ready = True
                return
            case messages.Start():
                with self._refusing():
                    self._start(request)
            case messages.View():
                self._view = request
            case messages.Speed(factor):
                self._speed = factor
            case _:
                try:
                    self._act(request)
                except Exception as error:
                    self._send(messages.Notification(explained(error), failed=True))
        self._stale = True

    def work(self) -> None:
        if (showing := self._showing) is None:
            return
        with self._refusing():
            playback = showing.playback
            playback.speed = self._speed
            if playback.moving and (playback.advance() or not playback.moving):
                self._stale = True
            if self._studying(showing) and showing.study:
                showing.study.advance()
                self._stale = True
            if self._owes_a_frame() and (not playback.moving or monotonic() >= self._draw_after):
                self._draw(showing)

    def _owes_a_frame(self) -> bool:
        return self._stale and self._ready and self._view.width > 0

    def _draw(self, showing: FrameRenderer) -> None:
        began = monotonic()
        self._send(showing.frame(self._run, self._view, len(self._comparison.pins)))
        self._ready, self._stale, self.has_drawn = False, False, True
        # A solver that is running flat out keeps half the time; two thirds if frames are slow.
        spent = monotonic() - began
        kept = spent if spent < QUICK_FRAME else 2 * spent
        self._draw_after = monotonic() + kept * showing.playback.flat_out

    def _studying(self, showing: FrameRenderer) -> bool:
        study = showing.study_for(self._view)
        return study is not None and study.running and not showing.playback.paused

    def _start(self, request: messages.Start) -> None:
        self._run, before, self._showing = request.run_id, self._showing, None
        self._send(messages.Progress(self._run, "Starting"))
        step, paused = 0.0, request.paused
        if before:
            run = before.playback.run
            if before.study:
                before.study.cancel()
            if request.in_place:
                step, paused = math.inf if run.ending else run.steps, before.playback.paused
            else:
                self._comparison.remember(before.prepared, before.playback)
            del before, run  # a large problem is let go before the next is posed

        if request.new_experiment:
            self._comparison.forget_previous()
        prepared = self._prepare(request)
        playback = Playback(prepared, paused=paused)
        self._showing = FrameRenderer(prepared, playback)
        self._showing.traces = self._comparison.traces(prepared)
        closed_form = not prepared.settings.steps.iterative and not paused
        self._seek(playback, math.inf if closed_form else step)

    def _prepare(self, request: messages.Start) -> PreparedExperiment:
        experiment = request.experiment
        section = read_data_section(experiment.section("data"))
        source = load_data(section, experiment.seed, self._report)
        self._send(messages.Loaded(self._run, source.title, source.data.target, source.columns))
        return prepare_loaded(experiment, section, source)

    def _seek(self, playback: Playback, step: float) -> None:
        playback.seek(step)
        self._draw_after = monotonic() + UNSEEN_SEEKING * (playback.goal is not None)

    def _act(self, request: messages.Request) -> None:
        if (showing := self._showing) is None:
            if isinstance(request, messages.Export):
                raise InputError("There is no model yet. Mend the settings first.")
            return
        playback = showing.playback
        match request:
            case messages.Pause(paused):
                moving = playback.moving or self._studying(showing)
                playback.pause(moving if paused is None else paused)
            case messages.Seek(steps, notches, fraction):
                playback.paused = True
                self._seek(playback, playback.step_at(steps, notches, fraction))
            case messages.Pin(keep):
                if keep:
                    self._comparison.pin(showing.prepared, playback)
                else:
                    self._comparison.clear()
                showing.traces = self._comparison.traces(showing.prepared)
            case messages.PlotAction(action, cell, class_index):
                scene = showing.scene(self._view)
                if frame := showing.picture(showing.boxes(self._view)[0], scene, self._view).region:
                    self._send(
                        messages.SettingsChanged(
                            self._run, change_at(action, scene, frame, cell, class_index)
                        )
                    )
            case messages.CancelStudy():
                if showing.study:
                    showing.study.cancel()
            case messages.Export(what, path):
                self._send(messages.Notification(_export(what, path, showing)))

    def _report(self, label: str, fraction: float) -> None:
        self._send(messages.Progress(self._run, label, fraction))

    def _announce(self, kernel: str) -> None:
        name = kernel.strip("_").replace("_", " ")
        self._send(messages.Progress(self._run, f"Compiling {name}", compiling=True))
        self._stale = True

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._showing = None
            self._send(messages.RunFailed(self._run, explained(error)))


def _export(what: str, path: str, showing: FrameRenderer) -> str:
    """The app has already asked about overwriting."""
    from fitscope.presets.export.model_file import save_model
    from fitscope.presets.export.script import script_for
    from fitscope.presets.export.writing import write_atomically

    if what == "script":
        write_atomically(path, script_for(showing.prepared), force=True)
        return f"Wrote the scikit-learn script to {path}."
    run = showing.playback.run
    save_model(run.snapshot(), showing.prepared, path, force=True)
    unfinished = f", as it stood at {run.settings.steps.noun} {run.steps:,}" * (run.ending is None)
    return f"Saved the model to {path}{unfinished}."
