"""What every dialog shares."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from fitscope.solvers.common.errors import InputError

from ...plots.text import printable


def plain(text: str, style: str = "") -> Content:
    """Text that is never read as markup or as an escape code."""
    return Content.styled(printable(text), style) if style else Content(printable(text))


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", priority=True),
        Binding("ctrl+c", "app.quit", priority=True),
    ]
    KEYS = "enter accepts, escape cancels"

    def __init__(self, title: str, about: str = "") -> None:
        super().__init__()
        self._title = title
        self.note = Static(plain(about), id="note")

    def parts(self) -> Iterable[Widget]:
        return [self.note]

    def compose(self) -> ComposeResult:
        box = Vertical(*self.parts(), id="box")
        box.border_title, box.border_subtitle = plain(self._title), plain(self.KEYS)
        yield box

    def take_focus(self) -> None:
        self.set_focus(next(iter(self.focus_chain), None))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()

    def action_close(self) -> None:
        if self.app.screen is self:
            self.dismiss()

    def tell(self, text: str, *, refusal: bool = False) -> None:
        self.note.update(plain(text), layout=self.note.styles.is_auto_height)
        self.note.set_class(refusal, "refusal")

    def attempt(self, act: Callable[[], object]) -> None:
        """Close if it works."""
        if self.app.screen is not self:
            return
        try:
            act()
        except InputError as error:
            self.tell(str(error), refusal=True)
            return
        self.action_close()
