"""Runs whose step is one update."""

import pytest
from support.worker import AppStandIn, texts

from fitscope.tui.worker import messages

BY_UPDATE = {"optimizer__step": "update", "stop__max_steps": 300}


@pytest.mark.parametrize("tab", ["fit", "surface", "explain"])
def test_updates_can_be_stepped_and_rewound(tab):
    app = AppStandIn(tab)
    end = app.run("line-sgd", **BY_UPDATE)
    second = app.ask(messages.Seek(fraction=0), messages.Seek(steps=2))
    third = app.ask(messages.Seek(steps=1))
    status = third.run_status
    assert (status.noun, status.step, status.final_step) == ("update", 3, 300)
    assert texts(app.ask(messages.Seek(steps=-1))) == texts(second) != texts(third)
    assert texts(app.ask(messages.Seek(fraction=1))) == texts(end)
    assert "update" in texts(third)["explain" if tab == "explain" else "loss"].lower()


def test_an_earlier_run_is_labelled_as_counting_epochs():
    app = AppStandIn()
    app.send(messages.View("fit", 100, 30, zoom=1))
    app.run("line-descent")
    assert "batch-gd, by epoch" in texts(app.run("line-sgd", **BY_UPDATE))["loss"]


def test_a_comparison_says_what_each_run_counts():
    runs = [{"label": "coarse"}, {"label": "fine", "optimizer": {"step": "update"}}]
    app = AppStandIn("study")
    text = texts(app.run("line-sgd", study__kind="compare", study__runs=runs))
    for words in ("coarse, by epoch", "fine, by update", "epoch or update"):
        assert words in text["study"]
    assert "fine, by update" in texts(app.ask(messages.View("surface", 100, 30, zoom=1)))["loss"]
