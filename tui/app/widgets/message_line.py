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
READ_ALL = "i: read all"


class StatusMessage(NamedTuple):
    text: str = ""
    style: str = ""
    hint: str = ""
    """The keys that act on the message, such as "m: set alpha 0.1"."""

    @property
    def is_warning(self) -> bool:
        return self.style in ("$warning", "$error")


class MessageLine(Widget):
    """Shows one message. Unlike a toast it covers no plot, and it stays until it is replaced."""

    message = reactive(StatusMessage())

    def watch_message(self, message: StatusMessage) -> None:
        """Give the stylesheet the message's length, for where the line has no rows of its own."""
        layout = text_layout(self, self.app.size.width - self.styles.gutter.width)
        n_rows = len(wrap_message(message, layout, 2))
        self.set_class(n_rows > 0, "-has-text")
        self.set_class(n_rows > 1, "-long")

    def render(self) -> Content:
        rows = wrap_message(self.message, text_layout(self, self.size.width), self.size.height)
        return Content("\n").join(literal(self, *row) for row in rows)


def wrap_message(message: StatusMessage, layout: TextLayout, height: int) -> list[Row]:
    """Wrap the text into at most `height` rows. If it is cut, the hint says how to read it."""
    if height < 1:
        return []
    rows = _wrap(message, layout, height)
    shown = "".join(text for row in rows for text, _ in row)
    is_whole = all(
        _squeezed(layout.text(t)) in _squeezed(shown) for t in (message.text, message.hint)
    )
    if is_whole or message.hint.startswith("i:"):
        return rows
    hint = " · ".join(filter(None, (READ_ALL, message.hint)))
    return _wrap(message._replace(hint=hint), layout, height)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _wrap(message: StatusMessage, layout: TextLayout, height: int) -> list[Row]:
    """Cut the text short, if need be, so that the hint always shows."""
    wrapped = layout.wrapped(message.text, layout.width)
    lines, hint = wrapped[:height], f" {message.hint}" if message.hint else ""
    if hint and len(lines) < height and (not lines or cell_len(lines[-1] + hint) > layout.width):
        lines, hint = [*lines, ""], message.hint
    if not lines:
        return []
    hint = layout.truncate(hint, max(layout.width * 2 // 3, layout.width - cell_len(lines[-1])))
    ellipsis = " …" if len(wrapped) > height else ""
    last = layout.truncate(lines[-1] + ellipsis, layout.width - cell_len(hint))
    rows: list[Row] = [((line, message.style),) for line in lines[:-1]]
    return [*rows, ((last, message.style), (hint, HINT_STYLE))]
