"""The screen of each view. FITSCOPE_UPDATE_SNAPSHOTS=1 writes them anew."""

import os
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("snapshots")
VIEWS = {
    "fit": ("iris-tree", "1"),
    "surface": ("line-descent", "2"),
    "model": ("tennis-id3", "3"),
    "metrics": ("cancer-threshold", "4"),
    "study": ("cross-validation", "5"),
    "explain": ("iris-tree", "6"),
    "data": ("penguins-bayes", "7"),
}


def without_times(terminal):
    return re.sub(r"( ·| ) [\d.]+ m?s\b.*", "", terminal.text) + "\n"


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
def test_every_view_looks_as_it_did(start, size):
    terminal = start(size=size)
    for view, (preset, key) in VIEWS.items():
        terminal.type("p", preset, "enter", key, *["9"] * (view != "study"))
        path = FOLDER / f"{view}-{size[0]}x{size[1]}.txt"
        if os.environ.get("FITSCOPE_UPDATE_SNAPSHOTS"):
            terminal.wait_for(lambda: terminal.watch(3) == 0)
            path.write_text(without_times(terminal), encoding="utf-8")
        wanted = path.read_text(encoding="utf-8")
        terminal.wait_for(lambda wanted=wanted: without_times(terminal) == wanted)
