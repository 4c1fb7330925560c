from support.worker import AppStandIn, texts

from fitscope.tui.worker import messages


def test_the_previous_and_the_pinned_runs_are_named_by_what_differs():
    app = AppStandIn()
    app.send(messages.View("fit", 100, 30, zoom=1))
    app.run("line-descent", optimizer__learning_rate=0.02)
    app.ask(messages.Pin(True))
    app.run("line-descent", optimizer__name="adam")
    legend = texts(app.run("line-descent"))["loss"].splitlines()[0]
    assert "learning_rate 0.02" in legend
    assert "adam" in legend
    assert "adam" not in texts(app.ask(messages.Pin(False)))["loss"]


def test_a_previous_run_is_named_by_the_setting_and_not_by_the_optimizer_that_followed_it():
    app = AppStandIn()
    app.run("quadratic")
    assert "loss squared" in texts(app.run("quadratic", model__loss="huber"))["fit"]
