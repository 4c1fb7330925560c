from threading import Event

from support.worker import AppStandIn, texts

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.solvers.runtime.pausing import checkpoint
from fitscope.tui.worker import background, frame_renderer, messages

LARGE = Experiment().with_values({"data.name": "line", "data.rows": 20_000})
FIT_VIEW = messages.View("fit", 100, 30)


def titles(frame):
    return {box.pane: content.title for box, content in frame.panes}


def test_a_large_table_ends_with_the_scores_of_every_row():
    app = AppStandIn("metrics")
    frame = app.ask(messages.Start(1, LARGE))
    prepared = prepare(LARGE)
    run = prepared.start()
    run.advance()
    scores = Result(prepared, run).scores
    line = next(line for line in texts(frame)["metrics"].splitlines() if line.startswith("MSE"))
    assert line.split()[1:3] == [f"{scores[name]['mse']:.4g}" for name in ("train", "validation")]
    assert titles(frame)["metrics"] == "Metrics"
    _, fit = app.ask(FIT_VIEW).panes[0]
    assert f"training MSE {scores['train']['mse']:.4g}" in fit.caption


def test_requests_are_served_while_every_row_is_scored(monkeypatch):
    may_finish = Event()

    class SlowResult(Result):
        @property
        def scores(self):
            may_finish.wait(60)
            return Result(self.prepared, self.run).scores

    monkeypatch.setattr(background, "Result", SlowResult)
    app = AppStandIn("data")
    try:
        app.ask(messages.Start(1, LARGE))
        app.send(messages.View("metrics", 100, 30), messages.Ready())
        assert titles(app.replies[-1])["metrics"] == "Metrics on a sample"
    finally:
        may_finish.set()
    assert titles(app.ask())["metrics"] == "Metrics"
    assert titles(app.ask(messages.Seek(fraction=0)))["metrics"] == "Metrics on a sample"


def test_the_surface_is_the_same_when_its_optimum_is_found_in_the_background(monkeypatch):
    inline = AppStandIn("surface").run("line-descent")
    monkeypatch.setattr(background, "MAX_INLINE_OPTIMUM", 0)
    frame = AppStandIn("surface").run("line-descent")
    assert texts(frame)["surface"] == texts(inline)["surface"]
    assert frame.run_status.parameter_names == ("intercept", "x")


def test_a_new_run_drops_a_slow_frame(monkeypatch):
    app, was_dropped = AppStandIn(), Event()

    def draw_until_dropped(*_):
        monkeypatch.undo()
        app.inbox.put(messages.Start(2, load_preset("line-exact")))
        try:
            while True:
                checkpoint()
        finally:
            was_dropped.set()

    monkeypatch.setattr(frame_renderer, "draw", draw_until_dropped)
    assert app.ask(messages.Start(1, LARGE)).run_id == 2
    assert was_dropped.wait(60)
    assert {r.run_id for r in app.replies if isinstance(r, messages.FrameReady)} == {2}
