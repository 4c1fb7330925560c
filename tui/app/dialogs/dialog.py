"""The base of every dialog."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from fitscope.solvers.common.errors import InputError

from ..widgets.text import literal

AnswerT = TypeVar("AnswerT")
Accept = Callable[[AnswerT], "Dialog | None"]
"""Acts on a dialog's answer. It may raise InputError, or return the dialog that comes next."""


class Dialog(ModalScreen[None]):
    """A titled box over the main screen, with a note for help or for an error."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "cancel")]
    KEY_HINTS = "enter accepts, escape cancels"

    def __init__(self, title: str, note: str = "") -> None:
        super().__init__()
        self._title = title
        self.note = Static(literal(self, note), id="note")

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = literal(self, self._title)
            box.border_subtitle = literal(self, self.KEY_HINTS)
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        yield self.note

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.dismiss()

    def show_note(self, text: str, *, is_error: bool = False) -> None:
        self.note.update(literal(self, text), layout=self.note.styles.is_auto_height)
        self.note.set_class(is_error, "-error")

    def warn(self, text: str) -> None:
        """Show this in place of the key hints, until the next key."""
        self.query_one("#dialog").border_subtitle = literal(self, (text, "bold $warning"))

    def show_hints(self) -> None:
        for box in self.query("#dialog"):
            box.border_subtitle = literal(self, self.KEY_HINTS)

    def submit(self, accept: Accept[AnswerT], answer: AnswerT) -> None:
        """Close if the answer is accepted, and otherwise show why it is not."""
        if not self.is_active:
            return
        try:
            next_dialog = accept(answer)
        except InputError as error:
            self.show_note(str(error), is_error=True)
            return
        self.dismiss()
        if next_dialog:
            self.app.push_screen(next_dialog)
