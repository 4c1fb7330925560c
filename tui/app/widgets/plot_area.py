"""The panes of a frame, with the cursor and the selection in the first of them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from textual.binding import BindingType
from textual.geometry import Region, clamp
from textual.message import Message
from textual.reactive import var

from fitscope.solvers.common.formatting import number

from ...plots.content import Item, Span
from ...plots.ticks import date_text
from ...views.options import Drawing
from ...views.tiling import BORDER_ROWS
from ...worker.messages import FrameReady
from .. import keys
from .frame_view import FrameView
from .pane import Pane
from .pen import Pen, pen_step
from .stroke import Cell, Stroke

CursorAction = Literal["add", "remove", "relabel", "start", "attack"]
PAINT_SECONDS = 0.5
CURSOR, ERASER = ("", "bold reverse"), (" ", "reverse dim")


class PlotArea(FrameView, can_focus=True):
    """Turns keys, clicks and drags on the main pane into a cursor, a selection and strokes."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.PLOT]

    cursor: var[tuple[int, int] | None] = var(None, init=False)
    """A cell of the main pane's content."""
    selected: var[tuple[int, ...]] = var((), init=False)
    """One of the main pane's items, such as a node of a tree."""
    drawing: var[Drawing | None] = var(None, init=False)
    """What has been drawn on the drawing pane. It outlasts views and runs."""

    class Changed(Message):
        """The size, the cursor or the selection has changed."""

    @dataclass
    class Activated(Message):
        """A click or a key asks for an action at the cursor."""

        action: CursorAction
        cells: tuple[Cell, ...] = ()
        """The cells of a drag, to act on in place of the cursor's."""

    def __init__(self) -> None:
        super().__init__()
        self.brush: Span = ("+", "")
        """What a drag leaves on the cells that it passes, until the model is fitted to them."""
        self._stroke: Stroke | None = None
        self._painted: dict[Cell, Span] = {}
        self._pen = Pen()

    @property
    def readout(self) -> str:
        """The coordinates of the cursor, and what the model predicts there."""
        if not (self.frame and self.cursor and (plot := self._plot)):
            return ""
        if self.main_pane == "drawing":
            return self._pen.state
        values = zip(plot.names, plot.value_at(*self.cursor), plot.dates, strict=True)
        position = ", ".join(
            f"{name} {date_text(value) if is_date else number(value, 5)}"
            for name, value, is_date in values
        )
        is_current = self.frame.readout and self.frame.view.cursor == self.cursor
        return f"{position} · {self.frame.readout}" if is_current else position

    @property
    def cursor_values(self) -> tuple[float, ...]:
        """The values under the cursor, if it is on the fit."""
        plot = self._plot if self.main_pane == "fit" else None
        return plot.value_at(*self.cursor) if plot and self.cursor else ()

    @property
    def chosen_image(self) -> Item:
        """The row that the gallery shows large, if the main pane is the gallery."""
        content, can_draw = self._content, self.frame and "drawing" in self.frame.pane_names
        if not (can_draw and self.main_pane == "fit" and content and content.moves):
            return ()
        return self.selected if self.selected in content.items else content.items[0]

    def reset(self, selected: Item = ()) -> None:
        """Forget the cursor and the scrolling, as for another view."""
        self._first_row, self._followed_row, self._stroke = 0, None, None
        self.cursor, self.selected = None, selected

    def place_cursor(self, cell: tuple[int, int] | None = None) -> None:
        """Put the cursor on the nearest cell of the main plot, by default its centre."""
        if (content := self._content) and (plot := content.region):
            x, y = (
                cell or content.cursor or (plot.left + plot.width // 2, plot.top + plot.height // 2)
            )
            self.cursor = (
                clamp(x, plot.left, plot.left + plot.width - 1),
                clamp(y, plot.top, plot.top + plot.height - 1),
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "activate":
            if "start" in parameters:
                return self.main_pane == "surface" or bool(self.chosen_image)
            return bool(self.cursor) or self.main_pane == "drawing"
        return action != "hide_cursor" or bool(self.cursor)

    def action_activate(self, action: CursorAction) -> None:
        if self.main_pane == "drawing":  # the key that removes a point clears a drawing
            self._pen.lift()
            self.drawing = Drawing()
        else:
            self.post_message(self.Activated(action))

    def toggle_pen(self, *, erases: bool) -> None:
        """Put the pen or the eraser down at the cursor, or lift it. The first press places it."""
        if self.cursor is None:
            self.place_cursor()
        elif self._pen.erases is erases:
            self._pen.lift()
        else:
            self._put_pen_down(erases)
        self.post_message(self.Changed())

    def _put_pen_down(self, erases: bool) -> None:
        if (plot := self._plot) and self.cursor and self.frame:
            drawing = self.drawing or Drawing(self.frame.view.options.selected_image)
            self.drawing = self._pen.put_down(drawing, plot.value_at(*self.cursor), erases)

    def action_hide_cursor(self) -> None:
        self.cursor = None

    def action_move(self, dx: int, dy: int) -> None:
        """Move the selection if the main pane has items, else the cursor, or else scroll."""
        if self._content and (moves := self._content.moves):
            direction = ("left" if dx < 0 else "right") if dx else ("up" if dy < 0 else "down")
            if max(abs(dx), abs(dy)) > 1 and f"far {direction}" in moves:
                direction = f"far {direction}"
            if direction in moves:
                self.selected = moves[direction]
            else:
                self._scroll_rows(dy)
        elif self._content and (items := self._content.items):
            index = items.index(self.selected) if self.selected in items else 0
            target = clamp(index + dx + dy, 0, len(items) - 1)
            self.selected = items[target]
            if target == index:  # at either end, go on to the text around the items
                self._scroll_rows(dy)
        elif self._plot and not self.main_pane.startswith("study"):
            across, down = pen_step(self._plot) if self.main_pane == "drawing" else (1, 1)
            x, y = self.cursor or (0, 0)
            self.place_cursor(self.cursor and (x + across * dx, y + down * dy))
        else:
            self._scroll_rows(dy)

    def on_pane_pressed(self, event: Pane.Pressed) -> None:
        event.stop()
        if self.frame is None or (index := self._panes.index(event.pane)) >= len(self.frame.panes):
            return
        (box, content), (x, y) = self.frame.panes[index], event.cell
        scroll = min(self._first_row, max(len(content.rows) - box.height + BORDER_ROWS, 0))
        for *region, item in content.targets:
            if Region(*region).contains(x, y + scroll):
                self.selected = item
                return
        if index or content.items or (plot := self._plot) is None:
            return
        if not Region(plot.left, plot.top, plot.width, plot.height).contains(x, y):
            return
        self._pen.lift()
        on_cursor, self.cursor = self.cursor == event.cell, event.cell
        if self.main_pane == "surface":
            self.action_activate("start")
        elif self.main_pane == "attack":
            self.action_activate("attack")
        elif self.main_pane == "drawing":
            self._put_pen_down(event.right_button)
        elif self.main_pane == "fit":
            self._stroke = Stroke(event.cell, event.right_button, on_cursor or self.frame.is_canvas)

    def on_pane_dragged(self, event: Pane.Dragged) -> None:
        """Paint or erase along a drag, which is one change when the button comes up."""
        event.stop()
        if self._pen.is_down:
            self.place_cursor(event.cell)
            if event.released:
                self.cursor = None
        if (stroke := self._stroke) is None:
            return
        self.place_cursor(event.cell)
        stroke.extend(self.cursor or stroke.last)
        if is_drag := len(stroke.cells) > 1:
            self._painted = dict.fromkeys(stroke.cells, ERASER if stroke.erases else self.brush)
            self._update_panes()
        if event.released:
            self._stroke = None
            if is_drag or stroke.erases or stroke.adds_on_click:
                action: CursorAction = "remove" if stroke.erases else "add"
                self.post_message(self.Activated(action, tuple(stroke.cells)))
            if is_drag:
                self.cursor = None

    def on_resize(self) -> None:
        self._stroke, self._painted = None, {}  # their cells now mean other values
        self.cursor = None
        self.post_message(self.Changed())

    def watch_frame(self, previous: FrameReady | None, frame: FrameReady | None) -> None:
        if self._painted and not self._stroke:
            self.set_timer(PAINT_SECONDS, self._clear_paint)
            if not (frame and previous and frame.run_id == previous.run_id):
                self._painted = {}
        super().watch_frame(previous, frame)

    def _clear_paint(self) -> None:
        """Remove the marks of a drag that changed nothing."""
        if not self._stroke:
            self._painted = {}
            self._update_panes()

    def watch_drawing(self) -> None:
        self.post_message(self.Changed())

    def watch_cursor(self) -> None:
        if self.cursor is None or self.drawing is None:
            self._pen.lift()
        elif self._pen.is_down and (plot := self._plot):
            self.drawing = self._pen.move(self.drawing, plot.value_at(*self.cursor))
        self._update_panes()
        self.post_message(self.Changed())

    def watch_selected(self) -> None:
        self.post_message(self.Changed())

    def _marks(self) -> dict[Cell, Span]:
        return ({self.cursor: CURSOR} if self.cursor else {}) | self._painted
