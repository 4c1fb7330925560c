"""Choose several of a list."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from ...plots.content import Row
from ...plots.text import printable
from .dialog import Dialog
from .menu import MOVES, Menu

ACTIONS = {"enter": "accept", "space": "tick", "a": "tick_all"}
ACTIONS |= {key: f"move({by})" for key, by in MOVES.items()}


class Tick(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True) for key, action in ACTIONS.items()
    ]
    KEYS = "space ticks, a all or none, enter accepts, escape cancels"

    def __init__(
        self,
        title: str,
        items: Mapping[str, tuple[str, bool]],
        accept: Callable[[list[str]], object],
    ) -> None:
        """Each name has a remark, and is ticked or not."""
        super().__init__(title)
        self._items, self._accept, self._names = items, accept, list(items)
        self._ticked = {name for name, (_, ticked) in items.items() if ticked}
        self._menu = Menu(self._line)
        self._menu.length = len(items)

    def parts(self) -> Iterable[Widget]:
        return [self._menu, self.note]

    def on_menu_clicked(self) -> None:
        self.action_tick()

    def action_move(self, by: int) -> None:
        self._menu.move(by)

    def action_tick(self) -> None:
        self._ticked ^= set(self._names[self._menu.at :][:1])
        self._menu.redraw()

    def action_tick_all(self) -> None:
        self._ticked = set() if self._ticked else set(self._names)
        self._menu.redraw()

    def action_accept(self) -> None:
        if not self._ticked:
            self.tell("Tick at least one.", refusal=True)
        else:
            self.attempt(lambda: self._accept([n for n in self._names if n in self._ticked]))

    def _line(self, index: int) -> Row:
        name = self._names[index]
        mark = "x" if name in self._ticked else " "
        return (f"[{mark}] {printable(name)}  ", ""), (self._items[name][0], "dim")
