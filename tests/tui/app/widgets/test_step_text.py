import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons.step import Choice, Step
from fitscope.tui.app.widgets.step_text import flow, question_text
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.plots.text_layout import TextLayout

TEXTS = ("[b]Yes", "η falls", "A long choice, " * 4 + "which wraps", "No")


@pytest.mark.parametrize("is_ascii", [False, True])
@pytest.mark.parametrize("width", [12, 30, 78, 116])
def test_each_choice_is_whole_in_the_cells_that_a_click_finds(width, is_ascii):
    layout = TextLayout(TerminalStyle(ascii=is_ascii), width)
    choices = tuple(Choice(text, "Why.", True) for text in TEXTS)
    text = question_text(
        Step("", "Is it?", "", Experiment(), Experiment(), choices=choices), layout
    )
    lines = ["".join(part for part, _ in row) for row in text.body]
    assert max(map(len, lines)) <= width
    for index, letter in enumerate("abcd"):
        areas = [area for area in text.areas if area.choice == index]
        found = " ".join(lines[row][columns.start : columns.stop] for _, row, columns in areas)
        assert found.split() == [f"{letter})", *layout.text(TEXTS[index]).split()]


def test_styles_follow_their_words_over_a_line_break():
    rows = flow([("one two", "bold"), ("three four", "dim")], TextLayout(TerminalStyle(), 13))
    assert rows == [(("one two ", "bold"), ("three", "dim")), (("four", "dim"),)]
