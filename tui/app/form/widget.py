"""The form on the screen: a list of fields that the arrow keys walk and nudge."""

from typing import Literal

from ...plots.content import Row, TerminalStyle
from ...plots.palette import palette
from ...plots.text import crop, justify
from ...plots.text_layout import TextLayout
from ..boxes import boxed, rule
from ..sheet import Sheet
from .fields import Field
from .nudging import share_of

Gesture = Literal["left", "right", "enter", "clear"]

MORE = "more"
LABEL, SLIDER = 13, 6


class Form(Sheet, can_focus=True):
    def __init__(self, look: TerminalStyle) -> None:
        super().__init__()
        self.look = look
        self.everything = False
        self.fields: dict[str, Field] = {}
        self.current = "data.name"
        self._groups: dict[str, list[Field]] = {}
        self._lines: list[str] = []
        """The key on each row; empty for a heading."""
        self._top = 0

    def present(self, groups: dict[str, list[Field]]) -> None:
        place = self._keys.index(self.current) if self.fields else 0
        self._groups = groups
        self.fields = {field.key: field for fields in groups.values() for field in fields}
        if self.current not in self._keys:
            self.current = self._keys[min(place, len(self.fields))]
        self.redraw()

    @property
    def _keys(self) -> list[str]:
        return [*self.fields, MORE]

    def click_at(self, x: int, y: int) -> Gesture | None:
        """Go to the field at this cell, if there is one, and say what the click asks of it."""
        line = self._top + y - 1
        if not (0 < y <= self._room and line < len(self._lines) and (key := self._lines[line])):
            return None
        self.current = key
        self.redraw()
        slider = x - 2 - LABEL
        numeric = key != MORE and self.fields[key].parameter.usual is not None
        if numeric and 0 <= slider <= SLIDER:
            return "left" if slider <= SLIDER // 2 else "right"
        return "enter"

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def move(self, by: int) -> None:
        keys = self._keys
        self.current = keys[(keys.index(self.current) + by) % len(keys)]
        self.redraw()

    @property
    def _help_rows(self) -> int:
        return 5 if self.size.height >= 30 else 3

    @property
    def _room(self) -> int:
        return max(self.size.height - 3 - self._help_rows, 1)

    def redraw(self) -> None:
        if not (self._groups and self.size.width):
            return
        page, colours = TextLayout(self.look, self.size.width), palette(self.look)
        inner, ink = (
            TextLayout(self.look, page.width - 4),
            colours.accent if self.has_focus else colours.faint,
        )
        entries: list[tuple[str, str, Row]] = []  # group, key, row
        for title, fields in self._groups.items():
            entries += [(title, "", ())] * bool(entries)
            entries += [(title, field.key, self._row(inner, field)) for field in fields]
        more = inner.text("▴ fewer settings" if self.everything else "▾ more settings")
        entries.append((entries[-1][0], MORE, ((more, self._emphasis(MORE) or colours.muted),)))
        self._lines = [key for _, key, _ in entries]

        at, room = self._lines.index(self.current), self._room
        self._top = max(0, min(max(self._top, at + 2 - room), at - 1, len(entries) - room))
        shown = entries[self._top : self._top + room]
        about = self.fields[self.current].parameter.help if self.current != MORE else ""
        rows = [row for _, _, row in shown] + [()] * (room + 1 - len(shown))
        rows += inner.paragraph(
            about or "Show or hide the settings that are seldom needed.", colours.muted
        )
        title = entries[max(self._top - 1, 0)][0] if not shown[0][1] else shown[0][0]
        framed = boxed(page, self.size.height, title, rows, focused=self.has_focus)
        hidden = len(entries) - self._top - room
        dividers = {y: (title, "bold") for y, (title, key, _) in enumerate(shown, 1) if not key}
        dividers[room + 1] = f"↓ {hidden} more" * (hidden > 0), colours.muted
        for y, label in dividers.items():
            if y < len(framed):
                framed[y] = rule(page, "├┤", label, ink)
        self.show(framed)

    def _emphasis(self, key: str) -> str:
        return "reverse" if key == self.current and self.has_focus else ""

    def _row(self, page: TextLayout, field: Field) -> Row:
        colours, emphasis = palette(self.look), self._emphasis(field.key)
        if field.is_name and not field.label:
            automatic = " (auto)" * (field.key == "optimizer.name" and not field.chosen)
            name = (page.truncate(field.text, page.width - 2), f"bold {colours.accent} {emphasis}")
            return justify(
                (name, (automatic, colours.muted)), ((page.text("▾"), colours.muted),), page.width
            )
        label = crop(
            ((page.truncate(field.label, LABEL), emphasis or colours.muted),), LABEL, pad=True
        )
        share, room = share_of(field.parameter, field.value), page.width - LABEL - 1
        text = page.truncate(field.text, room)
        if share is not None and len(text) < room - SLIDER:
            at = round(share * (SLIDER - 1))
            past, knob, future = "-o-" if self.look.ascii else "─●─"
            label += (
                (f" {past * at}{knob}", colours.accent),
                (future * (SLIDER - 1 - at), colours.faint),
            )
        return justify(label, ((text, "bold" if field.chosen else ""),), page.width)
