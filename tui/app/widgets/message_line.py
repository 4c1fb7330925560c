"""The lines above the footer: a diagnosis, a warning or the answer to the last key."""

from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from ...plots.content import Row
from ...plots.text_layout import TextLayout
from .text import literal, text_layout

HINT_STYLE = "bold $primary"


class StatusMessage(NamedTuple):
    text: str = ""
    style: str = ""
    hint: str = ""
    """The keys that act on the message, such as "m: set alpha 0.1"."""


class MessageLine(Widget):
    """Shows one message. Unlike a toast it covers no plot, and it stays until it is replaced."""

    message = reactive(StatusMessage())

    def render(self) -> Content:
        rows = wrap_message(self.message, text_layout(self, self.size.width), self.size.height)
        return Content("\n").join(literal(self, *row) for row in rows)


def wrap_message(message: StatusMessage, layout: TextLayout, height: int) -> list[Row]:
    """Wrap the text into at most `height` rows, cutting it short so that the hint always shows."""
    wrapped = layout.wrapped(message.text, layout.width)
    lines, hint = wrapped[:height], f" {message.hint}" if message.hint else ""
    if hint and len(lines) < height and (not lines or cell_len(lines[-1] + hint) > layout.width):
        lines, hint = [*lines, ""], message.hint
    if not lines:
        return []
    hint = layout.truncate(hint, max(layout.width // 2, layout.width - cell_len(lines[-1])))
    ellipsis = " …" if len(wrapped) > height else ""
    last = layout.truncate(lines[-1] + ellipsis, layout.width - cell_len(hint))
    rows: list[Row] = [((line, message.style),) for line in lines[:-1]]
    return [*rows, ((last, message.style), (hint, HINT_STYLE))]
