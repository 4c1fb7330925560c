"""A dialog for typing one value."""

from rich.highlighter import Highlighter
from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input

from ...plots.text import printable
from .dialog import Accept, Dialog


class _MaskControlCodes(Highlighter):
    """Keeps an escape code in a pasted text or in a folder's name from reaching the terminal."""

    def highlight(self, text: Text) -> None:
        text.plain = "".join(c if c.isprintable() else "?" for c in text.plain)


def text_input(value: str = "", placeholder: str = "") -> Input:
    """Return a one-line input whose cursor does not blink, so that an idle screen sends nothing."""
    widget = Input(printable(value), placeholder, _MaskControlCodes(), compact=True)
    widget.cursor_blink = False
    return widget


class InputDialog(Dialog):
    """Starts with `value` selected, so that typing replaces it."""

    def __init__(self, title: str, note: str, value: str, accept: Accept[str]) -> None:
        super().__init__(title, note)
        self._value, self._accept = value, accept

    def compose_body(self) -> ComposeResult:
        yield text_input(self._value)
        yield self.note

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.submit(self._accept, event.value.strip())
