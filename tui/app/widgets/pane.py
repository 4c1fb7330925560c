"""One plot or table that the worker drew, in a border with its title."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.reactive import var
from textual.widget import Widget

from ...plots.content import PaneContent, Row, Span
from ...plots.text import crop, width_of
from ...views.captions import BORDER_PADDING
from ...views.tiling import Box
from .line_view import LineView
from .text import literal

RIGHT_BUTTON = 3


class Pane(LineView):
    """Lies where the worker's layout puts it, and shows the rows that are scrolled into view."""

    box: var[Box | None] = var(None, init=False)
    title = var("", init=False)
    caption = var("", init=False)

    def __init__(self, *, is_main: bool) -> None:
        super().__init__()
        self.is_main = is_main
        """Whether the arrows act on it."""

    @dataclass
    class Pressed(Message):
        """A mouse button went down on a cell of the pane's content."""

        pane: "Pane"
        cell: tuple[int, int]
        right_button: bool

    @dataclass
    class Dragged(Message):
        """The mouse has moved, or its button has come up, since it was pressed on this pane."""

        cell: tuple[int, int]
        released: bool

    def show(
        self, box: Box, content: PaneContent, scroll: int, marks: Mapping[tuple[int, int], Span]
    ) -> None:
        """Show the content with `marks` over it. A mark with no text is the cursor."""
        width, height = box.inner_size
        overflow = max(len(content.rows) - height, 0)
        scroll = min(scroll, overflow)
        rows = list(content.rows[scroll : scroll + height])
        for (column, row), mark in marks.items():
            if row < len(rows):
                rows[row] = _with_mark(rows[row], column, mark)
        self.box, self.title = box, content.title
        hint = "arrows choose" if content.moves else "↑↓ choose" if content.items else ""
        hint = hint if self.is_main else ""
        if overflow:
            hint = f"↑↓ {overflow - scroll:,} more below" if scroll < overflow else "↑↓ the end"
        if hint and not (isinstance(self.parent, Widget) and self.parent.has_focus):
            hint = f"tab, then {hint}"
        parts = list(filter(None, (content.caption, content.hint, hint)))
        if len(parts) > 1 and len(" · ".join(parts)) > width - BORDER_PADDING:
            parts = parts[-1:] if overflow else parts[:-1]  # half a hint would say nothing
        self.caption = " · ".join(parts)
        self.update(rows)

    def watch_box(self, box: Box | None) -> None:
        self.display = box is not None
        if box:
            self.styles.offset = (box.left, box.top)
            self.styles.width, self.styles.height = box.width, box.height

    def watch_title(self, title: str) -> None:
        self.border_title = literal(self, title)

    def watch_caption(self, caption: str) -> None:
        self.border_subtitle = literal(self, caption)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.capture_mouse()
            self.post_message(
                self.Pressed(self, (offset.x, offset.y), event.button == RIGHT_BUTTON)
            )

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag_to(event, released=not event.button)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self.app.mouse_captured is self:
            self._drag_to(event, released=True)

    def _drag_to(self, event: events.MouseEvent, *, released: bool) -> None:
        if released:
            self.release_mouse()
        x, y = event.screen_offset - self.content_region.offset
        self.post_message(self.Dragged((x, y), released))


def _with_mark(row: Row, column: int, mark: Span) -> Row:
    row = crop(row, max(column + 1, width_of(row)), pad=True)
    before = crop(row, column) if column else ()
    after: list[Span] = []
    position = 0
    for text, style in row:
        after.append((text[max(column + 1 - position, 0) :], style))
        position += width_of(((text, style),))
    under = "".join(text for text, _ in crop(row, column + 1))[-1]
    return (*before, (mark[0] or ("+" if under in " ▀▄" else under), mark[1]), *after)
