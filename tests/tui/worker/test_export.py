from queue import SimpleQueue
from threading import Event

import pytest
from support.worker import AppStandIn

from fitscope.solvers.common.errors import InputError
from fitscope.tui.plots.content import PaneContent
from fitscope.tui.worker import export, messages


def test_a_figure_shows_the_step_on_the_screen(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "FIGURE_WAIT_SECONDS", None)
    app = AppStandIn()
    app.run("line-descent")
    for name, fraction in (("end", 1.0), ("start", 0.0), ("end again", 1.0)):
        app.ask(messages.Seek(fraction=fraction))
        app.ask(messages.Export("figure", str(tmp_path / f"{name}.svg")))
        assert messages.Notification(f"Saved the figure to {tmp_path / name}.svg.") in app.replies
    start, end, again = (tmp_path / f"{name}.svg" for name in ("start", "end", "end again"))
    assert start.read_bytes() != end.read_bytes() == again.read_bytes()


@pytest.mark.parametrize("fails", [False, True])
def test_a_slow_figure_does_not_hold_up_the_worker(monkeypatch, fails):
    may_finish, sent = Event(), SimpleQueue()

    def write_figure(*_, **__):
        may_finish.wait(30)
        if fails:
            raise InputError("The disk is full.")

    monkeypatch.setattr(export, "write_figure", write_figure)
    monkeypatch.setattr(export, "FIGURE_WAIT_SECONDS", 0)
    request = messages.Export("figure", "a.png")
    said = export.export(request, None, None, lambda *_: PaneContent("", ()), sent.put)
    assert said.startswith("Drawing the figure")
    may_finish.set()
    outcome = "The disk is full." if fails else "Saved the figure to a.png."
    assert sent.get(timeout=30) == messages.Notification(outcome, failed=fails)
