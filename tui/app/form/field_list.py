"""The form's list: a line for each field, under the heading of its group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import BindingType
from textual.message import Message
from textual.widgets.option_list import Option

from ...plots.content import Row
from ...plots.text import crop, justify
from ...plots.text_layout import TextLayout
from .. import keys
from ..widgets.line_list import LineList
from ..widgets.text import literal, text_layout
from .fields import Field
from .nudging import slider_fraction

MORE = "more"
"""The id of the last option, which shows or hides the advanced fields."""
ROW_WIDTH, LABEL_WIDTH, SLIDER_WIDTH = 27, 13, 6


class FieldList(LineList):
    """Each option's id is its field's key, such as "model.C"."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.FORM]

    @dataclass
    class Nudged(Message):
        """The field should take its next value to the left (-1) or to the right (1)."""

        field: Field
        direction: int

    @dataclass
    class Reset(Message):
        """The field should return to its default."""

        field: Field

    class Left(Message):
        """The focus should go back to the plots."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._rows: dict[str, Row] = {}

    @property
    def field(self) -> Field | None:
        """The highlighted field."""
        option = self.highlighted_option
        return self.fields.get(option.id or "") if option else None

    def show_groups(self, groups: Mapping[str, Sequence[Field]], with_advanced: bool) -> None:
        """List these fields. The highlight stays on its field, or failing that, in its place."""
        layout = text_layout(self, ROW_WIDTH)
        self.fields = {field.key: field for fields in groups.values() for field in fields}
        rows: dict[str, Row] = {}
        for title, fields in groups.items():
            rows[title] = ((title, "bold"), (" " + "─" * (ROW_WIDTH - len(title) - 1), "$faint"))
            rows |= {field.key: _field_row(layout, field) for field in fields}
        rows[MORE] = (("▴ fewer settings" if with_advanced else "▾ more settings", "$muted"),)
        previous, self._rows = self._rows, rows
        if list(rows) == list(previous):
            for key, row in rows.items():
                if row != previous[key]:
                    self.replace_option_prompt(key, literal(self, *row))
            return

        ids, index, scroll_y = list(rows), self.highlighted or 0, self.scroll_y
        if self.highlighted_option and self.highlighted_option.id in rows:
            index = ids.index(self.highlighted_option.id or "")
        self.set_options(
            Option(literal(self, *row), key, disabled=key in groups) for key, row in rows.items()
        )
        self.scroll_y = scroll_y
        index = min(index, len(ids) - 1)
        self.highlighted = index + 1 if ids[index] in groups else index

    def highlight_first_unlocked(self) -> None:
        if key := next((key for key, field in self.fields.items() if not field.is_locked), None):
            self.highlighted = self.get_option_index(key)

    def scroll_to_highlight(self, top: bool = False) -> None:
        super().scroll_to_highlight(top)
        if self.highlighted == 1:  # keep the first heading in view
            self.scroll_y = 0

    def on_click(self, event: events.Click) -> None:
        """A click on either half of a slider nudges it. Any other click selects, as usual."""
        index, x = event.style.meta.get("option"), event.x - self.gutter.left - LABEL_WIDTH
        field = None if index is None else self.fields.get(self.options[index].id or "")
        if field and field.parameter.usual is not None and 0 <= x <= SLIDER_WIDTH:
            event.prevent_default()
            self.highlighted = index
            self.action_nudge(-1 if x <= SLIDER_WIDTH // 2 else 1)

    def action_nudge(self, direction: int) -> None:
        if self.field:
            self.post_message(self.Nudged(self.field, direction))
        else:
            self.action_select()

    def action_reset(self) -> None:
        if self.field:
            self.post_message(self.Reset(self.field))

    def action_leave(self) -> None:
        self.post_message(self.Left())


def _field_row(layout: TextLayout, field: Field) -> Row:
    if field.is_locked:
        label = layout.truncate(field.label or field.text, LABEL_WIDTH if field.label else 20)
        value = layout.truncate(field.text, ROW_WIDTH - cell_len(label) - 7) if field.label else ""
        return justify(
            ((label, "$muted"),), ((value, "$muted"), (" fixed", "italic $muted")), ROW_WIDTH
        )
    if field.is_name and not field.label:
        name = layout.truncate(field.text, ROW_WIDTH - 2), "bold $primary"
        note = " (auto)" if field.key == "optimizer.name" and not field.is_set else ""
        return justify((name, (note, "$muted")), (("▾", "$muted"),), ROW_WIDTH)
    row = crop(((layout.truncate(field.label, LABEL_WIDTH), "$muted"),), LABEL_WIDTH, pad=True)
    value_width = ROW_WIDTH - LABEL_WIDTH - 1
    value = layout.truncate(field.text, value_width)
    fraction = slider_fraction(field.parameter, field.value)
    if fraction is not None and cell_len(value) < value_width - SLIDER_WIDTH:
        knob = round(fraction * (SLIDER_WIDTH - 1))
        row += (f" {'─' * knob}●", "$primary"), ("─" * (SLIDER_WIDTH - 1 - knob), "$faint")
    return justify(row, ((value, "bold" if field.is_set else ""),), ROW_WIDTH)
