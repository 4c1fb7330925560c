"""A preset's sentence is whole on its opening screen at 80×24."""

import pytest

from fitscope.presets.files import load_preset
from fitscope.presets.topics import TOPICS
from fitscope.tui.app.widgets.message_line import StatusMessage, wrap_message
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout

LONG_HINTS = {
    "classifiers-on-moons": "m: set model bagging · i: 1 warning",
    "svm-grid": "m: set gamma 1, C 100 · i: result",
}


@pytest.mark.parametrize("name", [name for names in TOPICS.values() for name in names])
def test_the_sentence_fits_two_rows_with_its_hint(name):
    preset = load_preset(name)
    hint = LONG_HINTS.get(name, "i: result" if preset.get("study.kind") else "")
    rows = wrap_message(StatusMessage(preset.about, hint=hint), TextLayout(TerminalStyle(), 78), 2)
    assert "…" not in "".join(text for row in rows for text, _ in row)
