"""The worker's side of each request, without a process."""

import math

import pytest
from support.worker import AppStandIn, texts

from fitscope.presets.files import load_preset
from fitscope.tui.worker import messages


@pytest.mark.parametrize("preset", ["line-sgd", "moons-svm", "wine-forest", "early-stopping"])
@pytest.mark.parametrize("tab", ["fit", "model", "explain"])
def test_rewinding_shows_what_was_there(preset, tab):
    app = AppStandIn(tab)
    end = app.run(preset)
    seventh = app.ask(messages.Seek(fraction=0), messages.Seek(steps=7))
    app.ask(messages.Seek(notches=5))
    assert texts(
        app.ask(messages.Seek(fraction=0), messages.Seek(steps=8), messages.Seek(steps=-1))
    ) == texts(seventh)
    assert (seventh.run_status.step, seventh.run_status.status) == (7, "paused")
    assert texts(app.ask(messages.Seek(fraction=1))) == texts(end) != texts(seventh)


def test_nothing_is_drawn_until_the_app_is_ready():
    app = AppStandIn()
    app.send(messages.Speed(math.inf), messages.Start(1, load_preset("line-descent")))
    while app.handler.idle_seconds() is not None:
        app.handler.take_turn()
    assert sum(isinstance(reply, messages.FrameReady) for reply in app.replies) == 1


def test_a_failure_names_its_cause_and_the_next_run_works():
    app = AppStandIn()
    assert "needs validation rows" in app.run("line-descent", stop__patience=5).message
    assert app.run("line-exact").run_status.status == "converged"
