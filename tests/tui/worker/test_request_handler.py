"""The worker's side of each request, without a process."""

import math

import pytest
from support.worker import AppStandIn, texts

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.tui.views.panes import PANES
from fitscope.tui.worker import messages
from fitscope.tui.worker.inbox import Inbox
from fitscope.tui.worker.request_handler import RequestHandler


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


def test_reading_a_table_stops_when_another_is_chosen(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{i}.5,{i % 7}.5\n" for i in range(50)))
    table = Experiment().with_values({"data.file": str(tmp_path / "t.csv")})
    inbox, replies = Inbox(), []

    def on_reply(reply):
        replies.append(reply)
        if reply == messages.Progress(1, "Starting"):
            inbox.put(messages.Start(2, load_preset("line-exact")))

    handler = RequestHandler(inbox, on_reply)
    inbox.put(messages.Start(1, table))
    handler.take_turn()
    handler.take_turn()
    ends = [r for r in replies if isinstance(r, messages.Loaded | messages.RunFailed)]
    assert [reply.run_id for reply in ends] == [2]


def test_a_pane_that_fails_leaves_the_run_and_the_other_panes(monkeypatch):
    monkeypatch.delenv("FITSCOPE_DEBUG", raising=False)
    monkeypatch.setitem(PANES, "loss", lambda *_: 1 / 0)
    frame = AppStandIn().run("line-descent")
    assert frame.run_status.status == "max-steps"
    assert "ZeroDivisionError" in texts(frame)["loss"]
    assert "●" in texts(frame)["fit"]
