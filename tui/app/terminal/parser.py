"""Textual's input parser, made to wait for the rest of an escape sequence that a link has split."""

import re
from collections.abc import Callable, Iterator
from time import monotonic

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.message import Message

ESCAPE = "\x1b"
ESCAPE_TIMEOUT = 2.0  # the longest that the Escape key waits for a cursor report that is due
SEQUENCE_TIMEOUT = 10.0
_UNFINISHED = re.compile(r"\x1b(\[[<?]?[\d;:$]{0,32})?\Z")
_REST_OF_REPORT = re.compile(r"\[\d+;\d+R")


class SplitSequenceParser:
    """Passes only whole sequences to Textual, which after 0.1 s would read their bytes as keys.

    A lone ESC may be the Escape key, so it waits long only while `is_report_due` returns true.
    """

    def __init__(self, is_report_due: Callable[[], bool]) -> None:
        self._is_report_due, self._parser = is_report_due, XTermParser()
        self._held, self._held_at = "", 0.0
        self._escape_was_sent = False

    def feed(self, text: str) -> Iterator[Message]:
        """Yield the events that this text completes."""
        if self._escape_was_sent and _REST_OF_REPORT.match(text):
            text = ESCAPE + text
        elif self._is_held_text_typed(text):
            yield from self._release()
        text = self._held + text
        unfinished = _UNFINISHED.search(text)
        end = unfinished.start() if unfinished else len(text)
        self._held, self._held_at, self._escape_was_sent = text[end:], monotonic(), False
        if end:
            yield from self._parser.feed(text[:end])

    def tick(self) -> Iterator[Message]:
        """Yield the keys that have waited long enough for the rest of a sequence."""
        yield from self._parser.tick()
        if self._held and monotonic() - self._held_at >= self._timeout():
            yield from self._release()

    def _timeout(self) -> float:
        if self._held != ESCAPE:
            return SEQUENCE_TIMEOUT
        return ESCAPE_TIMEOUT if self._is_report_due() else constants.ESCAPE_DELAY

    def _is_held_text_typed(self, following: str) -> bool:
        """Return whether the text that has come shows the held text to be keys."""
        if self._held == ESCAPE and monotonic() - self._held_at >= constants.ESCAPE_DELAY:
            return not following.startswith("[")
        return bool(self._held) and following.startswith(ESCAPE)

    def _release(self) -> Iterator[Message]:
        held, self._held = self._held, ""
        self._escape_was_sent = held == ESCAPE
        yield events.Key("escape", ESCAPE)
        if held != ESCAPE:
            yield from self._parser.feed(held[1:])
