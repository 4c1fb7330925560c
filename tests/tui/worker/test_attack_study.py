import math
import subprocess
import sys
from dataclasses import replace

import pytest
from support.worker import AppStandIn

from fitscope.presets.experiment import Experiment
from fitscope.tui.views.options import ViewOptions
from fitscope.tui.worker import attack_study, messages

VIEW = messages.View("study", 80, 19)
GRADIENT = {"attack.method": "gradient", "attack.fraction": 0.1}


def experiment(kind, values=()):
    return Experiment().with_values({"data.name": "moons", "study.kind": kind} | dict(values))


def show(app, kind, values=()):
    """Return the main pane, once the study has finished."""
    start = messages.Start(1, experiment(kind, values))
    return app.ask(VIEW, messages.Speed(math.inf), start).panes[0][1]


def legend(content):
    return " ".join(content.text().splitlines()[:2])


@pytest.mark.parametrize(
    ("kind", "defence", "labels"),
    [
        ("evasion", {"regularizer.name": "adversarial"}, "● adversarial  ▲ no penalty"),
        ("poisoning", {"attack.defence": "trim"}, "● trim  ▲ no defence"),
        ("membership", {"optimizer.name": "dp-sgd"}, "● dp-sgd (ε "),
    ],
)
def test_a_pinned_attack_stays_beside_the_defended_one(kind, defence, labels):
    app = AppStandIn()
    show(app, kind)
    app.ask(messages.Pin(True))
    content = show(app, kind, defence)
    assert labels in legend(content)
    assert content.caption.count("▲") >= 2
    assert labels not in legend(app.ask(messages.Pin(False)).panes[0][1])


def test_a_change_of_the_attack_alone_keeps_the_previous_curve():
    app = AppStandIn()
    show(app, "poisoning")
    frame = app.ask(replace(VIEW, options=ViewOptions(attack={"defence": "trim"})))
    assert "before: no defence" in legend(frame.panes[0][1])


def test_adding_a_method_does_not_draw_the_first_one_twice():
    app = AppStandIn()
    show(app, "membership", {"attack.method": "loss"})
    assert "● loss  ▲ shadow" in legend(show(app, "membership"))


def test_a_run_that_was_pinned_before_its_study_ran_gets_its_curve():
    app = AppStandIn("fit")
    app.ask(messages.Speed(math.inf), messages.Start(1, experiment("evasion")), messages.Pin(True))
    assert "▲ logistic" in legend(show(app, "evasion", {"model.name": "tree"}))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("evasion", {"data.name": "circles"}),
        ("evasion", {"attack.norm": "2"}),
        ("evasion", {"attack.units": "sd"}),
        ("poisoning", {}),
    ],
)
def test_a_curve_that_cannot_be_compared_is_dropped(kind, change):
    app = AppStandIn()
    show(app, "evasion")
    app.ask(messages.Pin(True))
    assert "▲" not in show(app, kind, change | {"model.name": "tree"}).text()


def test_the_gradient_attack_is_replayed_at_each_start(monkeypatch):
    monkeypatch.setattr(attack_study, "MAX_TICK_SECONDS", attack_study.TICK_SECONDS)
    monkeypatch.setattr(attack_study, "REPLAY_SECONDS", 8 * attack_study.TICK_SECONDS)
    app = AppStandIn()
    for run_id in (1, 2):
        app.replies.clear()
        last = app.ask(VIEW, messages.Start(run_id, experiment("poisoning", GRADIENT), at_end=True))
        frames = [reply for reply in app.replies if isinstance(reply, messages.FrameReady)]
        replayed = [frame for frame in frames if frame.panes[0][1].caption.startswith("step ")]
        assert len({frame.panes[0][1].text() for frame in replayed}) > 4
        assert all(frame.is_provisional for frame in replayed)
        assert last.panes[0][1].caption.startswith("24 poisoned rows")
        assert not last.is_provisional


def test_a_large_screen_shows_the_curve_and_the_picture_together():
    app = AppStandIn()
    show(app, "extraction")
    for size, panes in (((80, 19), 1), ((88, 35), 2), ((170, 45), 3)):
        boxes = [box.pane for box, _ in app.ask(messages.View("study", *size)).panes]
        assert boxes == ["study", "study-attack", "study-table"][:panes]


def test_the_worker_and_the_report_start_without_the_pictures_of_attacks():
    code = (
        "import sys, fitscope.tui.worker.request_handler, fitscope.tui.cli.report.files;"
        "print([m for m in sys.modules if 'views.attacks' in m or 'attacks.study' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
