"""Escape sequences that arrive in parts, and the Escape key."""

import pytest
from textual import _parser, events

from fitscope.tui.app.terminal import parser
from fitscope.tui.app.terminal.parser import SplitSequenceParser

REPORT = "\x1b[12;34R"


@pytest.fixture
def parse(monkeypatch):
    """Returns the events of some input, in which a number is a delay in seconds."""
    now = [0.0]
    monkeypatch.setattr(parser, "monotonic", lambda: now[0])
    monkeypatch.setattr(_parser, "get_time", lambda: now[0])

    def parse(*parts, due=False):
        reader, seen = SplitSequenceParser(lambda: due), []
        for part in parts:
            if isinstance(part, str):
                seen += reader.feed(part)
            else:
                now[0] += part
                seen += reader.tick()
        return [e.key if isinstance(e, events.Key) else type(e).__name__ for e in seen]

    return parse


@pytest.mark.parametrize("cut", range(1, len(REPORT)))
def test_a_report_in_two_parts_is_no_key(parse, cut):
    parts = "a" + REPORT[:cut], 1.5, REPORT[cut:] + "b", 60
    assert parse(*parts, due=True) == ["a", "CursorPosition", "b"]


def test_a_report_may_come_byte_by_byte(parse):
    assert parse(*(part for byte in REPORT for part in (byte, 1)), due=True) == ["CursorPosition"]


def test_the_rest_of_a_report_is_no_key_even_if_its_escape_was_taken_for_one(parse):
    assert parse("\x1b", 60, REPORT[1:], 60) == ["escape", "CursorPosition"]
    assert parse("[1;1R") == ["left_square_bracket", "1", "semicolon", "1", "R"]


@pytest.mark.parametrize(
    ("sequence", "event"),
    [("\x1b[1;2A", "shift+up"), ("\x1b[<0;4;7M", "MouseDown"), ("\x1b[27u", "escape")],
)
def test_other_sequences_may_be_split_too(parse, sequence, event):
    for cut in range(2, len(sequence)):
        assert parse(sequence[:cut], 5, sequence[cut:], 60) == [event]


def test_escape_acts_at_once_or_with_the_report_that_is_due(parse):
    assert parse("\x1b", 0.11) == ["escape"]
    assert parse("\x1b", 0.3, REPORT, due=True) == ["escape", "CursorPosition"]
    assert parse("\x1b", parser.ESCAPE_TIMEOUT + 0.1, due=True) == ["escape"]


@pytest.mark.parametrize(
    ("typed", "key"), [("q", "q"), ("[", "left_square_bracket"), ("\x1b", "escape")]
)
def test_a_key_after_an_escape_that_waits_is_kept(parse, typed, key):
    assert parse("\x1b", 0.3, typed, 0.3, REPORT, due=True) == ["escape", key, "CursorPosition"]
