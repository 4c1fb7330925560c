"""Text to read, which scrolls."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from .dialog import Dialog


class Read(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,q,question_mark", "close", priority=True)
    ]
    KEYS = "arrows scroll, escape closes"

    def __init__(self, title: str, lines: Sequence[Content]) -> None:
        super().__init__(title)
        self._text = Content("\n").join(lines)

    def parts(self) -> Iterable[Widget]:
        return [VerticalScroll(Static(self._text))]
