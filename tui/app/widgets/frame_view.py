"""The panes of a frame in their places, scrolled together."""

from itertools import zip_longest

from textual.app import ComposeResult
from textual.reactive import var
from textual.widget import Widget
from textual.widgets import Static

from ...plots.content import PaneContent, PlotRegion, Span
from ...views.tiling import BORDER_ROWS
from ...worker.messages import FrameReady
from .pane import Pane
from .stroke import Cell
from .text import literal

WHEEL_ROWS = 2


class FrameView(Widget):
    """Shows the latest frame, or a placeholder while there is none."""

    frame: var[FrameReady | None] = var(None, init=False)
    placeholder = var(("", ""), init=False)
    """The title and the text that stand in for a frame."""

    def __init__(self) -> None:
        super().__init__()
        self._placeholder = Static(id="placeholder")
        self._panes: list[Pane] = []
        self._first_row = 0
        self._followed_row: int | None = None

    def compose(self) -> ComposeResult:
        yield self._placeholder

    @property
    def main_pane(self) -> str:
        """The name of the first pane, such as "fit"."""
        return self.frame.panes[0][0].pane if self.frame else ""

    @property
    def _content(self) -> PaneContent | None:
        return self.frame.panes[0][1] if self.frame else None

    @property
    def _plot(self) -> PlotRegion | None:
        return self._content.region if self._content else None

    def on_mouse_scroll_down(self) -> None:
        self._scroll_rows(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_rows(-WHEEL_ROWS)

    def watch_placeholder(self, placeholder: tuple[str, str]) -> None:
        title, text = placeholder
        self._placeholder.border_title = literal(self, title)
        self._placeholder.update(literal(self, text), layout=False)

    def watch_frame(self, previous: FrameReady | None, frame: FrameReady | None) -> None:
        if (previous is None) != (frame is None):
            self._placeholder.display = frame is None
        if frame:
            box, content = frame.panes[0]
            self._follow(content.focus_row, box.height - BORDER_ROWS)
        self._update_panes()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._update_panes()  # their hints say how to reach them

    def _marks(self) -> dict[Cell, Span]:
        """Return what to draw over cells of the main plot."""
        return {}

    def _follow(self, row: int | None, height: int) -> None:
        """Scroll to a row that the pane wants in view, once each time that it changes."""
        if row is not None and row != self._followed_row:
            self._followed_row = row
            self._first_row = max(min(self._first_row, row - height // 2), row - height + 2)

    def _scroll_rows(self, n_rows: int) -> None:
        self._first_row += n_rows
        self._update_panes()

    def _update_panes(self) -> None:
        drawn = self.frame.panes if self.frame else ()
        while len(self._panes) < len(drawn):
            self._panes.append(Pane(is_main=not self._panes))
            self.mount(self._panes[-1])
        overflows = (len(content.rows) - box.height + BORDER_ROWS for box, content in drawn)
        self._first_row = max(0, min(self._first_row, max(overflows, default=0)))
        for pane, placed in zip_longest(self._panes, drawn):
            if placed is None:
                pane.box = None
            else:
                is_main_plot = pane.is_main and self._plot is not None
                box, content = placed
                pane.show(box, content, self._first_row, self._marks() if is_main_plot else {})
