from support.streaming import shrink_limits, sorted_columns, streamed, write_table

from fitscope.solvers.training.streamed_history import step_reached
from fitscope.tui.worker import playback as module


def test_a_streamed_run_shows_its_progress_within_an_epoch_and_rewinds(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    monkeypatch.setattr(module, "SLICE_SECONDS", 0)
    playback = module.Playback(streamed(write_table(tmp_path / "t.csv", sorted_columns())))
    while not playback.advance():
        pass
    assert (playback.run.steps, step_reached(playback.run.history)) == (0, 1 / 6)
    playback.seek(0)
    assert not playback.run.stepper.position().any()
