"""Choose one of a list, which typing narrows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from textual.binding import Binding, BindingType
from textual.widget import Widget

from ...plots.content import Row
from ...plots.text import printable
from .asking import Ask
from .menu import MOVES, Menu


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
        self._menu, self._name_width = Menu(self._line), 0

    def parts(self) -> Iterable[Widget]:
        return [self.input, self._menu, self.note]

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
        self._menu.move(by)

    async def action_submit(self) -> None:
        await self.typed()
        self._narrow()
        self.on_menu_clicked()

    def on_menu_clicked(self) -> None:
        if self._shown:
            self.take(self._shown[self._menu.at])

    def on_menu_moved(self) -> None:
        choice = self._shown[self._menu.at] if self._shown else Choice("", "Nothing matches.")
        self.tell(choice.refusal or choice.details or choice.about, refusal=bool(choice.refusal))

    def _narrow(self) -> None:
        if (text := self.input.value) == self._listed_for:
            return
        self._listed_for, self._shown = text, self.matching(text)
        names = [choice.name for choice in self._shown]
        self._name_width = min(max(map(cell_len, names), default=0), 64)
        self._menu.fill(
            len(names), names.index(self._current) if not text and self._current in names else 0
        )

    def _line(self, index: int) -> Row:
        choice = self._shown[index]
        name = printable(choice.name) + " " * (max(self._name_width - cell_len(choice.name), 0) + 2)
        if choice.refusal:
            return ((f"{name}(unavailable)", "dim"),)
        return (name, "bold"), (printable(choice.about), "")
