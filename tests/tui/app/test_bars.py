import pytest

from fitscope.tui.app.bars import message_rows
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout

REMEDY = "m: set scale standard, learning_rate auto, max_steps 1000"


def lines(words):
    rows = message_rows(TextLayout(TerminalStyle(), 80), [("word " * words, "")], 2, (REMEDY, ""))
    return ["".join(text for text, _ in row) for row in rows]


@pytest.mark.parametrize("words", [2, 12, 17])
def test_a_remedy_shows_whole_if_there_is_room(words):
    assert lines(words)[-1].endswith(REMEDY)


@pytest.mark.parametrize("words", range(0, 60, 3))
def test_a_message_never_crowds_out_its_remedy(words):
    shown = lines(words)
    assert REMEDY[:30] in shown[-1]
    assert max(map(len, shown)) <= 80
