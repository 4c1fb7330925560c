"""What the page sends, checked before it reaches the app."""

import json
from collections.abc import Mapping
from typing import NamedTuple

MAX_MESSAGE_BYTES = 1 << 16
MIN_WIDTH, MAX_WIDTH, MIN_HEIGHT, MAX_HEIGHT = 20, 320, 5, 120
# A key arrives whole, so the app need not wait to see whether a sequence follows this one.
ESCAPE, UNAMBIGUOUS_ESCAPE = "\x1b", "\x1b[27u"


class Size(NamedTuple):
    width: int
    height: int


def size_in_query(query: Mapping[str, str]) -> Size:
    """Return the terminal's first size."""
    try:
        return _clamped(int(query["width"]), int(query["height"]))
    except (KeyError, ValueError):
        return Size(80, 24)


def parse_message(text: str) -> bytes | Size | None:
    """Return typed bytes, a new size, or None if there is nothing to do. Raise ValueError."""
    try:
        message = json.loads(text)
    except RecursionError:
        message = None
    match message:
        case ["stdin", str(typed)]:
            return (UNAMBIGUOUS_ESCAPE if typed == ESCAPE else typed).encode()
        case ["resize", {"width": int(width), "height": int(height)}]:
            return _clamped(width, height)
        case ["focus"] | ["blur"] | ["ping", _]:
            return None
    raise ValueError("The page sends no such message.")


def _clamped(width: int, height: int) -> Size:
    return Size(min(max(width, MIN_WIDTH), MAX_WIDTH), min(max(height, MIN_HEIGHT), MAX_HEIGHT))
