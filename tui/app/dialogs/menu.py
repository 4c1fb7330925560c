"""A list with one line highlighted. Only the lines in sight are ever built."""

from collections.abc import Callable

from textual import events
from textual.message import Message

from ...plots.content import Row
from ...plots.text import crop, justify
from ..sheet import Sheet

MOVES = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}


class Menu(Sheet):
    class Moved(Message):
        pass

    class Clicked(Message):
        pass

    def __init__(self, line: Callable[[int], Row]) -> None:
        super().__init__()
        self._line = line
        self.length = self.at = self._top = 0

    def fill(self, length: int, at: int = 0) -> None:
        self.length, self.at = length, at
        self.move(0)

    def move(self, by: int) -> None:
        self.at = max(0, min(self.at + by, self.length - 1))
        self.redraw()
        self.post_message(self.Moved())

    def redraw(self) -> None:
        width, height = self.size
        self._top = max(
            0, min(max(self._top, self.at + 2 - height), self.at - 1, self.length - height)
        )
        rows = [self._line(i) for i in range(self.length)[self._top : self._top + height]]
        if rows and (below := self.length - self._top - len(rows)):
            rows[-1] = justify(rows[-1], ((f"  ↓ {below:,} more", "dim"),), width)
        if 0 <= (place := self.at - self._top) < len(rows):
            rows[place] = tuple(
                (text, f"{style} reverse") for text, style in crop(rows[place], width, pad=True)
            )
        self.show(rows)

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if self._top + event.y < self.length:
            self.move(self._top + event.y - self.at)
            self.post_message(self.Clicked())

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
