"""Choose several of a list."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from .dialog import Dialog, plain


class Tick(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True)
        for key, action in (
            *(("enter", "accept"), ("space", "tick"), ("a", "tick_all")),
            *(("up", "move(-1)"), ("down", "move(1)")),
        )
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
        self._list = OptionList(*map(self._line, items), compact=True)

    def parts(self) -> Iterable[Widget]:
        return [self._list, self.note]

    def on_option_list_option_selected(self) -> None:
        self.action_tick()

    def action_move(self, by: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + by) % max(len(self._names), 1)

    def action_tick(self) -> None:
        if (at := self._list.highlighted) is not None:
            self._ticked ^= {self._names[at]}
            self._list.replace_option_prompt_at_index(at, self._line(self._names[at]))

    def action_tick_all(self) -> None:
        at, self._ticked = self._list.highlighted, set() if self._ticked else set(self._names)
        self._list.set_options(map(self._line, self._names))
        self._list.highlighted = at

    def action_accept(self) -> None:
        if not self._ticked:
            self.tell("Tick at least one.", refusal=True)
        else:
            self.attempt(lambda: self._accept([n for n in self._names if n in self._ticked]))

    def _line(self, name: str) -> Content:
        mark = "x" if name in self._ticked else " "
        return plain(f"[{mark}] {name}  ") + plain(self._items[name][0], "dim")
