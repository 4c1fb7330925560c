"""Choose one of a list, which typing narrows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from ...plots.text import printable
from .asking import Ask
from .dialog import plain

MOVES = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}
MOST_SHOWN = 500


@dataclass(frozen=True)
class Choice:
    name: str
    about: str = ""
    refusal: str = ""
    """Why it cannot be chosen now."""
    details: str = ""


class Choose(Ask):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"move({by})", priority=True) for key, by in MOVES.items()
    ]
    KEYS = "type to narrow, enter chooses, escape cancels"

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        accept: Callable[[str], object],
        current: str = "",
    ) -> None:
        super().__init__(title, "", "", accept)
        self.input.placeholder = "Search"
        self._choices, self._current = choices, current
        self._shown: Sequence[Choice] = ()
        self._listed_for: str | None = None
        self._list = OptionList(compact=True)
        self._list.can_focus = False

    def parts(self) -> Iterable[Widget]:
        return [self.input, self._list, self.note]

    def matching(self, text: str) -> Sequence[Choice]:
        """Names before descriptions, and a whole name first of all."""
        text = text.strip().casefold()
        found = [c for c in self._choices if text in f"{c.name} {c.about}".casefold()]
        return sorted(
            found, key=lambda c: (c.name.casefold() != text, text not in c.name.casefold())
        )

    def take(self, choice: Choice) -> None:
        if not choice.refusal:
            self.attempt(lambda: self.accept(choice.name))

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        self._narrow()

    async def action_move(self, by: int) -> None:
        await self.typed()
        self._narrow()
        if self._shown:
            at = (self._list.highlighted or 0) + by
            self._list.highlighted = min(max(at, 0), len(self._shown) - 1)

    async def action_submit(self) -> None:
        await self.typed()
        self._narrow()
        if self._shown:
            self.take(self._shown[self._list.highlighted or 0])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._shown):
            self.take(self._shown[event.option_index])

    def on_option_list_option_highlighted(self) -> None:
        if self._shown:
            choice = self._shown[self._list.highlighted or 0]
            self.tell(
                choice.refusal or choice.details or choice.about, refusal=bool(choice.refusal)
            )

    def _narrow(self) -> None:
        if (text := self.input.value) == self._listed_for:
            return
        self._listed_for, self._shown = text, self.matching(text)[:MOST_SHOWN]
        width = min(max((cell_len(c.name) for c in self._shown), default=0), 64) + 2
        self._list.set_options(_line(choice, width) for choice in self._shown)
        names = [choice.name for choice in self._shown]
        if names:
            self._list.highlighted = (
                names.index(self._current) if not text and self._current in names else 0
            )
        else:
            self.tell("Nothing matches.")


def _line(choice: Choice, width: int) -> Content:
    name = set_cell_size(printable(choice.name), max(width, cell_len(choice.name) + 2))
    if choice.refusal:
        return plain(f"{name}(unavailable)", "dim")
    return plain(name, "bold") + plain(choice.about)
