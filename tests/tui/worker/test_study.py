from support.worker import AppStandIn, texts

from fitscope.presets.files import load_preset
from fitscope.tui.worker import messages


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
