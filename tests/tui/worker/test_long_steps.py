"""Requests that arrive while the solver is inside a step."""

import pytest
from support.endless import make_endless
from support.worker import AppStandIn

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.tui.worker import messages, request_handler

ENDLESS = Experiment().with_values({"data.name": "moons", "model.name": "adaboost"})


@pytest.fixture
def steppers(monkeypatch):
    return make_endless(monkeypatch, "adaboost")


def started(steppers, experiment=ENDLESS, tab="fit"):
    """Return an app whose run is inside its first step."""
    app = AppStandIn(tab)
    app.send(messages.Start(1, experiment))
    while not (steppers and steppers[0].is_working):
        app.send(messages.Ready())
    return app


def test_a_new_run_ends_the_old_one_and_its_lookahead(steppers):
    app = started(steppers)
    assert [stepper.is_working for stepper in steppers] == [True, True]
    frame = app.ask(messages.Start(2, load_preset("line-exact")))
    assert (frame.run_id, frame.run_status.status) == (2, "converged")
    assert not any(stepper.is_working for stepper in steppers)


def test_a_new_run_ends_the_old_ones_study(steppers, monkeypatch):
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    app = started(steppers, ENDLESS.with_values({"study.kind": "cv"}), "study")
    while sum(stepper.is_working for stepper in steppers) < 3:
        app.send(messages.Ready())
    app.ask(messages.Start(2, load_preset("line-exact")))
    assert not any(stepper.is_working for stepper in steppers)


@pytest.mark.parametrize("request_", [messages.Pause(None), messages.Seek(fraction=0)])
def test_it_pauses_within_a_step_and_resumes(steppers, request_):
    app = started(steppers)
    status = app.ask(request_).run_status
    assert (status.status, status.step) == ("paused", 0)
    n_pauses = steppers[0].n_pauses
    app.send(messages.Ready())
    assert steppers[0].n_pauses == n_pauses
    app.send(messages.Pause(None))
    assert steppers[0].n_pauses > n_pauses


def test_a_long_step_is_announced_once_and_takes_all_the_time(steppers, monkeypatch):
    monkeypatch.setattr(request_handler, "LONG_WAIT_SECONDS", 0)
    app = started(steppers)
    for _ in range(3):
        app.send(messages.Ready())
    labels = [reply.label for reply in app.replies if isinstance(reply, messages.Progress)]
    assert sum(label.startswith("Training") for label in labels) == 1
    assert app.handler.idle_seconds() == 0


def test_a_run_that_ends_at_step_0_is_drawn_and_can_be_played_again(steppers):
    app = AppStandIn()
    status = app.ask(messages.Start(1, ENDLESS.with_values({"stop.seconds": 0.02}))).run_status
    assert (status.status, status.step) == ("time-limit", 0)
    n_started = len(steppers)
    assert app.ask(messages.Pause(None)).run_status.status == "time-limit"
    assert len(steppers) == n_started + 1
