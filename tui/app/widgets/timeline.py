"""The line under the plots: a slider through the run, and the step that is shown."""

from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive, var
from textual.widget import Widget
from textual.widgets import Static

from fitscope.solvers.common.formatting import duration

from ...worker.messages import RunStatus
from .text import literal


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
    """Shows the progress of the study while one runs, and otherwise that of the run."""

    run_status: var[RunStatus | None] = var(None)

    def __init__(self) -> None:
        super().__init__()
        self._slider, self._label = Slider(), Static()

    def compose(self) -> ComposeResult:
        yield self._slider
        yield self._label

    def watch_run_status(self, status: RunStatus | None) -> None:
        if self.visible != (status is not None):
            self.visible = status is not None
        if status is None:
            return
        if status.study_progress:
            done, total = status.study_progress
            position, details = f"study {done:,} of {total:,}", "escape cancels"
        else:
            done, total = status.step, status.furthest_step
            position = f"{status.noun} {done:,}"
            if done != total == status.final_step:
                position += f" of {total:,}"
            pinned = f"{status.n_pinned} pinned" if status.n_pinned else ""
            details = " · ".join(filter(None, (duration(status.seconds), pinned, status.summary)))
        self._slider.fraction = min(done / max(total, 1), 1.0)
        self._label.update(literal(self, position, "  ", (details, "$muted")), layout=False)
