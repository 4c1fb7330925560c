"""The panes that the worker drew, with the cursor, the selection and the scrolling of the first."""

from textual.message import Message

from fitscope.solvers.common.formatting import number

from ..plots.content import PaneContent, PlotRegion, Row, Span, TerminalStyle
from ..plots.palette import palette
from ..plots.text import crop, width_of
from ..plots.text_layout import TextLayout, notice
from ..views.layout import Box
from ..worker.messages import FrameReady
from .boxes import INSET, boxed
from .sheet import Sheet


class Stage(Sheet, can_focus=True):
    class Moved(Message):
        """The size, the cursor or the selection changed."""

    def __init__(self, look: TerminalStyle) -> None:
        super().__init__()
        self.look = look
        self.cursor: tuple[int, int] | None = None
        self.selected: tuple[int, ...] = ()
        self.panes: tuple[tuple[Box, PaneContent], ...] = ()
        self._reading = ""
        self._notice = ("", "")
        self._scroll = 0
        self._followed: int | None = None

    @property
    def first(self) -> tuple[Box, PaneContent] | None:
        return self.panes[0] if self.panes else None

    @property
    def first_pane(self) -> str:
        return self.first[0].pane if self.first else ""

    @property
    def frame(self) -> PlotRegion | None:
        return self.first[1].region if self.first else None

    def present(self, drawn: FrameReady) -> None:
        self.panes = drawn.panes
        self._reading = drawn.readout if drawn.view.cursor == self.cursor else ""
        box, picture = self.panes[0]
        if picture.focus_row is not None and picture.focus_row != self._followed:
            self._followed, room = picture.focus_row, box.height - 2
            above = min(self._scroll, picture.focus_row - room // 2)
            self._scroll = max(above, picture.focus_row - room + 2)
        self.redraw()

    def announce(self, title: str, message: str) -> None:
        """In place of the panes."""
        self.panes, self._notice = (), (title, message)
        self.redraw()

    def reset(self) -> None:
        self.cursor, self.selected, self._scroll, self._followed = None, (), 0, None

    def place_cursor(self, cell: tuple[int, int] | None = None) -> bool:
        """Within the first plot; by default where it was, or in the middle. False with no plot."""
        if (frame := self.frame) is None:
            return False
        x, y = cell or self.cursor or (frame.left + frame.width // 2, frame.top + frame.height // 2)
        self.cursor = (
            min(max(x, frame.left), frame.left + frame.width - 1),
            min(max(y, frame.top), frame.top + frame.height - 1),
        )
        self._reading = ""
        self._moved()
        return True

    def move(self, across: int, down: int) -> None:
        if not self.first:
            return
        box, picture = self.first
        if picture.items:
            at = picture.items.index(self.selected) if self.selected in picture.items else 0
            to = min(max(at + down + across, 0), len(picture.items) - 1)
            self._scroll += down * (to == at)  # at either end, on to what surrounds the items
            self.selected = picture.items[to]
            self._moved()
        elif picture.region and box.pane != "study":
            self.place_cursor(self.cursor and (self.cursor[0] + across, self.cursor[1] + down))
        else:
            self._scroll_by(down)

    def click_at(self, x: int, y: int) -> bool:
        """Put the cursor on this cell. False if it lies outside the first plot."""
        if not (self.first and (frame := self.frame)):
            return False
        box = self.first[0]
        cell = x - box.left - INSET[0], y - box.top - INSET[1]
        inside = 0 <= cell[0] - frame.left < frame.width and 0 <= cell[1] - frame.top < frame.height
        return inside and self.place_cursor(cell)

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-2)

    def on_resize(self) -> None:
        self.cursor = None
        self._moved()

    def redraw(self) -> None:
        width, height = self.size
        whole = Box("", 0, 0, width, height)
        panes = self.panes or (
            (whole, notice(*self._notice, TextLayout(self.look, width - 4), height - 2)),
        )
        longest = max(len(picture.rows) - box.height + 2 for box, picture in panes)
        self._scroll = max(0, min(self._scroll, longest))
        rows: list[Row] = [()] * height
        for box, picture in sorted(panes, key=lambda pane: pane[0].left):
            for y, row in enumerate(self._boxed(box, picture, box is panes[0][0]), box.top):
                if y < height:
                    rows[y] += row
        self.show(rows)

    def _scroll_by(self, rows: int) -> None:
        self._scroll += rows
        self.redraw()

    def _moved(self) -> None:
        self.redraw()
        self.post_message(self.Moved())

    def _boxed(self, box: Box, picture: PaneContent, first: bool) -> list[Row]:
        page, colours, room = TextLayout(self.look, box.width), palette(self.look), box.height - 2
        scroll = max(0, min(self._scroll, len(picture.rows) - room))
        rows, caption = list(picture.rows[scroll:]), ("", "")
        if len(rows) > room or scroll:
            more = f"{len(rows) - room:,} more below" if len(rows) > room else "the end"
            caption = f"↑↓ {more}", colours.muted
        elif picture.items:
            caption = "↑↓ to choose", colours.muted
        if first and self.cursor and picture.region and self.cursor[1] < len(rows):
            rows[self.cursor[1]] = _with_cursor(rows[self.cursor[1]], self.cursor[0])
        return boxed(page, box.height, picture.title, rows, caption=caption)

    @property
    def reading(self) -> str:
        """The cursor's place, and what the model says there."""
        if not (self.cursor and (frame := self.frame)):
            return ""
        values = zip(frame.names, frame.value_at(*self.cursor), strict=True)
        place = ", ".join(f"{name} {number(value, 5)}" for name, value in values)
        return f"{place} · {self._reading}" if self._reading else place


def _with_cursor(row: Row, column: int) -> Row:
    row = crop(row, max(column + 1, width_of(row)), pad=True)
    before = crop(row, column) if column else ()
    after: list[Span] = []
    passed = 0
    for text, style in row:
        after.append((text[max(column + 1 - passed, 0) :], style))
        passed += width_of(((text, style),))
    under = "".join(text for text, _ in crop(row, column + 1))[-1]
    return (*before, ("+" if under == " " else under, "bold reverse"), *after)
