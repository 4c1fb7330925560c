"""Type one value."""

import asyncio
from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from ...plots.text import printable
from .dialog import Dialog


class Ask(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("backspace", "erase", priority=True),
    ]

    def __init__(self, title: str, about: str, text: str, accept: Callable[[str], object]) -> None:
        super().__init__(title, about)
        self.accept, self.input = accept, Input(printable(text), compact=True)
        self.input.cursor_blink = False  # an idle screen sends nothing

    def parts(self) -> Iterable[Widget]:
        return [self.input, self.note]

    def take_focus(self) -> None:
        super().take_focus()
        self.input.select_all()

    async def typed(self) -> str:
        """The text, once the keys that came before have reached it."""
        reached = asyncio.Event()
        if self.input.call_later(reached.set):
            await reached.wait()
        return self.input.value

    async def action_erase(self) -> None:
        await self.typed()
        self.input.action_delete_left()

    async def action_submit(self) -> None:
        text = await self.typed()
        self.attempt(lambda: self.accept(text.strip()))
