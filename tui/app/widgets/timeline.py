"""The line under the plots: a slider through the run, and the step that is shown."""

from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive, var
from textual.widget import Widget
from textual.widgets import Static

from ...plots.content import Span
from .text import literal


class TimelineText(NamedTuple):
    fraction: float
    position: str
    """Such as "epoch 3 of 20"."""
    details: str


class Slider(Widget):
    """A track with a knob that can be clicked or dragged. Textual has no slider."""

    fraction: var[float] = var(0.0)
    _knob = reactive(0)

    @dataclass
    class Moved(Message):
        fraction: float

    def render(self) -> Content:
        remaining = self.size.width - 1 - self._knob
        return literal(self, ("━" * self._knob + "●", "$primary"), ("─" * remaining, "$faint"))

    def watch_fraction(self) -> None:
        self._knob = round(max(self.size.width - 1, 0) * self.fraction)

    def on_resize(self) -> None:
        self.watch_fraction()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._move_to(event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._move_to(event.x)

    def _move_to(self, x: int) -> None:
        self.post_message(self.Moved(x / max(self.size.width - 1, 1)))


class Timeline(HorizontalGroup):
    """The slider, with the step that is shown and a few figures about the run."""

    def __init__(self) -> None:
        super().__init__()
        self._slider, self._label, self._status = Slider(), Static(), Static(id="status")
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield self._slider
        yield self._label
        yield self._status

    def show(self, text: TimelineText | None, status: Span) -> None:
        """Show the run's progress. The status shows only where the title bar is folded away."""
        width = self._label.size.width
        if (text, status, width) == self._shown:
            return
        self._shown = text, status, width
        self._status.update(literal(self, status), layout=False)
        if self._slider.visible != (text is not None):
            self._slider.visible = self._label.visible = text is not None
        if text:
            self._slider.fraction = text.fraction
            details = text.details
            while " · " in details and 0 < width < len(f"{text.position}  {details}"):
                details = details.rpartition(" · ")[0]  # the least important comes last
            label = literal(self, text.position, "  ", (details, "$muted"))
            self._label.update(label, layout=False)
