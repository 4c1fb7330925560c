import pytest

from fitscope.tui.app.widgets.message_line import StatusMessage, wrap_message
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout

REMEDY = "m: set scale standard, learning_rate auto, max_steps 1000"


def lines(n_words):
    message = StatusMessage("word " * n_words, hint=REMEDY)
    rows = wrap_message(message, TextLayout(TerminalStyle(), 78), height=2)
    return ["".join(text for text, _ in row) for row in rows]


@pytest.mark.parametrize("n_words", [2, 12, 17])
def test_a_remedy_shows_whole_if_there_is_room(n_words):
    assert lines(n_words)[-1].endswith(REMEDY)


@pytest.mark.parametrize("n_words", range(0, 60, 3))
def test_a_message_never_crowds_out_its_remedy(n_words):
    shown = lines(n_words)
    assert REMEDY[:30] in shown[-1]
    assert max(map(len, shown)) <= 78


@pytest.mark.parametrize("height", [1, 2])
@pytest.mark.parametrize("hint", ["", "m: set alpha 0.1"])
@pytest.mark.parametrize("n_words", range(1, 40, 2))
def test_a_message_says_how_to_read_it_exactly_when_it_is_cut(n_words, hint, height):
    message = StatusMessage("word " * n_words, hint=hint)
    rows = wrap_message(message, TextLayout(TerminalStyle(), 78), height)
    shown = " ".join(text for row in rows for text, _ in row)
    assert ("i: read all" in shown) == (shown.split().count("word") < n_words)
