"""Side panes take turns only while frames are slow and nothing but the run has changed."""

from itertools import count

import pytest

from fitscope.tui.worker import side_panes

BOXES = "main", "fit", "loss"


def frames(keys, seconds_each, monkeypatch):
    """For each frame, the frame in which each pane was drawn."""
    monkeypatch.setattr(side_panes, "perf_counter", count(step=seconds_each).__next__)
    turns = side_panes.SidePaneTurns()
    drawn = (turns.draw(BOXES, key, lambda _, at=at: at) for at, key in enumerate(keys))
    return [tuple(at for _, at in panes) for panes in drawn]


def test_slow_side_panes_take_turns_and_catch_up_on_a_change_or_a_pause(monkeypatch):
    found = frames(["a", "a", "a", "b", "b", None], 0.01, monkeypatch)
    assert found == [(0, 0, 0), (1, 1, 0), (2, 1, 2), (3, 3, 3), (4, 4, 3), (5, 5, 5)]


@pytest.mark.parametrize(("key", "seconds_each"), [("a", 0.001), (None, 0.1)])
def test_quick_or_paused_frames_draw_every_pane(key, seconds_each, monkeypatch):
    assert frames([key] * 3, seconds_each, monkeypatch) == [(0, 0, 0), (1, 1, 1), (2, 2, 2)]
