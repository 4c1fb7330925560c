"""A dialog for reading text, which scrolls."""

from collections.abc import Sequence
from typing import ClassVar, Self

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from ...plots.content import Row
from ..widgets.text import literal
from .dialog import Dialog


class TextDialog(Dialog):
    """Shows rows of styled text, each wrapped to the dialog's width."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,question_mark", "dismiss")]
    KEY_HINTS = "arrows scroll, escape closes"

    def __init__(self, title: str, rows: Sequence[Row]) -> None:
        super().__init__(title)
        self._rows = rows

    @classmethod
    def of_paragraphs(cls, title: str, paragraphs: Sequence[str]) -> Self:
        return cls(title, [row for text in paragraphs for row in ((), ((text, ""),))][1:])

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(Content("\n").join(literal(self, *row) for row in self._rows)))
