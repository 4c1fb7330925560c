"""One plot or table that the worker drew, in a border with its title."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.reactive import var

from ...plots.content import PaneContent, Row, Span
from ...plots.text import crop, width_of
from ...views.tiling import Box
from .line_view import LineView
from .text import literal

BORDER_ROWS = 2
RIGHT_BUTTON = 3


class Pane(LineView):
    """Lies where the worker's layout puts it, and shows the rows that are scrolled into view."""

    box: var[Box | None] = var(None, init=False)
    title = var("", init=False)
    caption = var("", init=False)

    @dataclass
    class Pressed(Message):
        """A mouse button went down on a cell of the pane's content."""

        pane: "Pane"
        cell: tuple[int, int]
        right_button: bool

    def show(
        self, box: Box, content: PaneContent, scroll: int, cursor: tuple[int, int] | None
    ) -> None:
        height = max(box.height - BORDER_ROWS, 0)
        overflow = max(len(content.rows) - height, 0)
        scroll = min(scroll, overflow)
        rows = list(content.rows[scroll : scroll + height])
        if cursor and cursor[1] < len(rows):
            rows[cursor[1]] = _with_cursor(rows[cursor[1]], cursor[0])
        self.box, self.title = box, content.title
        if overflow:
            self.caption = (
                f"↑↓ {overflow - scroll:,} more below" if scroll < overflow else "↑↓ the end"
            )
        else:
            hint = "↑↓ to choose" if content.items else ""
            self.caption = " · ".join(filter(None, (content.caption, hint)))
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
            self.post_message(
                self.Pressed(self, (offset.x, offset.y), event.button == RIGHT_BUTTON)
            )


def _with_cursor(row: Row, column: int) -> Row:
    row = crop(row, max(column + 1, width_of(row)), pad=True)
    before = crop(row, column) if column else ()
    after: list[Span] = []
    position = 0
    for text, style in row:
        after.append((text[max(column + 1 - position, 0) :], style))
        position += width_of(((text, style),))
    under = "".join(text for text, _ in crop(row, column + 1))[-1]
    return (*before, ("+" if under == " " else under, "bold reverse"), *after)
