import pytest
from support.worker import AppStandIn, texts

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.tui.worker import messages


def test_the_previous_and_the_pinned_runs_are_named_by_what_differs():
    app = AppStandIn()
    app.send(messages.View("fit", 100, 30, zoom=1))
    app.run("line-descent", optimizer__learning_rate=0.02)
    app.ask(messages.Pin(True))
    app.run("line-descent", optimizer__name="adam")
    legend = texts(app.run("line-descent"))["loss"].splitlines()[0]
    assert "learning rate 0.02" in legend
    assert "adam" in legend
    assert "adam" not in texts(app.ask(messages.Pin(False)))["loss"]


def test_a_previous_run_is_named_by_the_setting_and_not_by_the_optimizer_that_followed_it():
    app = AppStandIn()
    app.run("quadratic")
    assert "loss squared" in texts(app.run("quadratic", model__loss="huber"))["fit"]


@pytest.mark.parametrize(
    ("past", "now"),
    [
        ({}, {"data.positive": "setosa"}),
        ({}, {"data.features": ["petal_length"]}),
        ({"model.name": "svm", "features.scale": "none"}, {"model.name": "tree"}),
    ],
)
def test_the_run_that_is_put_beside_this_one_is_the_previous_run(past, now):
    past, now = (Experiment().with_values({"data.name": "iris"} | keys) for keys in (past, now))
    app = AppStandIn()
    app.ask(messages.Start(1, past, paused=True))
    app.ask(messages.Start(2, now, paused=True), messages.CompareKept())
    (change,) = (reply for reply in app.replies if isinstance(reply, messages.SettingsChanged))
    entry = change.values["view.compare"][0] | {"label": None}
    assert prepare(now.with_values(entry)).resolved().flat() == prepare(past).resolved().flat()
