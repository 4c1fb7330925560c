import math

from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.tui.worker import playback


def test_a_small_run_plays_over_seconds_to_the_headless_result(monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr(playback, "monotonic", lambda: next(clock) / 50)
    monkeypatch.setattr(playback, "FIRST_LOOKAHEAD_SECONDS", math.inf)
    prepared = prepare(load_preset("line-sgd"))
    paced, frames = playback.Playback(prepared), 0
    while paced.is_playing:
        frames += paced.advance()
    assert 2 < next(clock) / 50 < 6
    assert frames > 20
    assert paced.run.snapshot().intercept == prepared.start().finish().intercept
