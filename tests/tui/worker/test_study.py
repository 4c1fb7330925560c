from support.contexts import context_of
from support.worker import AppStandIn, texts

from fitscope.presets.files import load_preset
from fitscope.presets.studies.keys import EVERY_KIND
from fitscope.tui.views.study.menu import QUESTIONS
from fitscope.tui.worker import messages, study


def drawn(live, pane, height):
    return live.draw(pane, context_of(steps=0), 76, height)


def finished(preset, values=()):
    live = study.LiveStudy(load_preset(preset).with_values(dict(values)))
    while live.running:
        live.advance()
    return live


def test_a_study_fills_in_and_can_be_cancelled():
    app = AppStandIn("study")
    app.send(messages.Start(1, load_preset("svm-grid")))
    done, total = app.replies[-1].run_status.study_progress
    cancelled = app.ask(messages.CancelStudy(), messages.Seek(fraction=1)).run_status
    assert done < total
    assert (cancelled.study_progress, cancelled.winner) == (None, None)
    assert set(app.run("svm-grid").run_status.winner) == {"model.C", "model.gamma"}


def test_several_optimizers_share_the_surface():
    app = AppStandIn()
    app.send(messages.View("surface", 120, 30, zoom=0))
    legend = texts(app.run("optimizer-race"))["surface"].splitlines()[0]
    assert all(name in legend for name in ("momentum", "adam", "lbfgs"))


def test_a_small_compared_run_can_be_run_again_from_its_trace(monkeypatch):
    live = finished("batch-vs-stochastic", {"stop.max_steps": 3})
    assert len(live.traces()) == 3
    for trace, again in zip(live.traces(), live.traces(), strict=True):
        run = trace.prepared.start()
        run.advance()
        assert run.history.train == trace.history.train
        assert again.prepared is trace.prepared
    monkeypatch.setattr(study, "MAX_PACED_CELLS", 10)
    large = finished("batch-vs-stochastic", {"stop.max_steps": 3})
    assert [trace.prepared for trace in large.traces()] == [None] * 3


def test_the_fits_have_a_pane_of_their_own():
    live = finished("bias-variance", {"study.repeats": 2})
    assert "their mean" in drawn(live, "study-fits", 17).text()
    assert "their mean" not in drawn(live, "study", 17).text()


def test_without_a_study_each_kind_is_offered_with_a_preset_that_shows_it():
    menu = drawn(finished("lasso"), "study", 17)
    text = menu.text()
    assert len(menu.rows) <= 17
    assert "Press s" in text
    for kind in EVERY_KIND:
        question, preset = QUESTIONS[kind]
        assert any(question in line and line.endswith(preset) for line in text.splitlines())
        assert load_preset(preset).get("study.kind") == kind


def test_going_to_the_end_of_the_run_does_not_hold_its_study():
    app = AppStandIn("study")
    app.send(messages.Start(1, load_preset("svm-grid")))
    assert app.ask(messages.Seek(fraction=1)).run_status.study_progress is None
