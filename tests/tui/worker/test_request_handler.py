"""The worker's side, without a process."""

import math

import pytest

from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.tui.worker import messages, playback
from fitscope.tui.worker.request_handler import RequestHandler


class Caller:
    def __init__(self, tab="fit"):
        self.replies = []
        self.desk = RequestHandler(self.replies.append)
        self.desk.take(messages.View(tab, 100, 30))

    def ask(self, *requests):
        """The last reply, once the worker has nothing left to do."""
        for request in requests:
            self.desk.take(request)
        while self.desk.take(messages.Ready()) or self.desk.rest() is not None:
            self.desk.work()
        return self.replies[-1]

    def run(self, preset, **values):
        values = {key.replace("__", "."): value for key, value in values.items()}
        experiment = load_preset(preset).with_values(values)
        return self.ask(messages.Speed(math.inf), messages.Start(1, experiment))


def texts(drawn):
    return {box.pane: picture.text() for box, picture in drawn.panes}


@pytest.mark.parametrize("preset", ["line-sgd", "moons-svm", "wine-forest", "early-stopping"])
@pytest.mark.parametrize("tab", ["fit", "model", "explain"])
def test_rewinding_shows_what_was_there(preset, tab):
    caller = Caller(tab)
    end = caller.run(preset)
    seventh = caller.ask(messages.Seek(fraction=0), messages.Seek(steps=7))
    caller.ask(messages.Seek(notches=5))
    assert texts(
        caller.ask(messages.Seek(fraction=0), messages.Seek(steps=8), messages.Seek(steps=-1))
    ) == texts(seventh)
    assert (seventh.run_status.step, seventh.run_status.status) == (7, "paused")
    assert texts(caller.ask(messages.Seek(fraction=1))) == texts(end) != texts(seventh)


def test_a_small_run_unfolds_over_seconds_to_the_headless_result(monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr(playback, "monotonic", lambda: next(clock) / 50)
    monkeypatch.setattr(playback, "FIRST_SCOUTING", math.inf)
    prepared = prepare(load_preset("line-sgd"))
    paced, frames = playback.Playback(prepared), 0
    while paced.moving:
        frames += paced.advance()
    assert 2 < next(clock) / 50 < 6
    assert frames > 20
    assert paced.run.snapshot().intercept == prepared.start().finish().intercept


def test_nothing_is_drawn_until_the_app_is_ready():
    caller = Caller()
    caller.desk.take(messages.Speed(math.inf))
    caller.desk.take(messages.Start(1, load_preset("line-descent")))
    while caller.desk.rest() is not None:
        caller.desk.work()
    assert sum(isinstance(reply, messages.FrameReady) for reply in caller.replies) == 1


def test_the_previous_and_the_pinned_runs_are_named_by_what_differs():
    caller = Caller()
    caller.desk.take(messages.View("fit", 100, 30, zoom=1))
    caller.run("line-descent", optimizer__learning_rate=0.02)
    caller.ask(messages.Pin(True))
    caller.run("line-descent", optimizer__name="adam")
    legend = texts(caller.run("line-descent"))["loss"].splitlines()[0]
    assert "learning_rate 0.02" in legend
    assert "adam" in legend
    assert "adam" not in texts(caller.ask(messages.Pin(False)))["loss"]


def test_a_study_fills_in_and_can_be_cancelled():
    caller = Caller("study")
    caller.desk.take(messages.Start(1, load_preset("svm-grid")))
    caller.desk.work()
    done, total = caller.replies[-1].run_status.study_progress
    cancelled = caller.ask(messages.CancelStudy(), messages.Seek(fraction=1)).run_status
    assert done < total
    assert (cancelled.study_progress, cancelled.winner) == (None, None)
    assert set(caller.run("svm-grid").run_status.winner) == {"model.C", "model.gamma"}


def test_several_optimizers_share_the_surface():
    caller = Caller()
    caller.desk.take(messages.View("surface", 120, 30, zoom=0))
    legend = texts(caller.run("optimizer-race"))["surface"].splitlines()[0]
    assert all(name in legend for name in ("momentum", "adam", "lbfgs"))


def test_a_refusal_names_its_cause_and_the_next_run_works():
    caller = Caller()
    assert "needs validation rows" in caller.run("line-descent", stop__patience=5).message
    assert caller.run("line-exact").run_status.status == "converged"
