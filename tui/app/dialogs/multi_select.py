"""A dialog for choosing several of a list."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widgets import SelectionList

from ..widgets.line_list import LineList
from ..widgets.text import literal
from .dialog import Accept, Dialog
from .select import Choice


class CheckList(SelectionList[int], LineList):
    """Draws its boxes as [x] and [ ]. Textual's differ by colour alone, which NO_COLOR removes."""

    def render_line(self, y: int) -> Strip:
        line, index = super().render_line(y), self.scroll_offset.y + y
        if index >= self.option_count:
            return line
        box = "[x]" if index in self.selected else "[ ]"
        rest = line.crop(len(box))
        return Strip([Segment(box, next(iter(rest)).style), *rest])


class MultiSelectDialog(Dialog):
    """Its answer is the selected names, in the order of the list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "accept", priority=True),
        Binding("a", "toggle_all"),
    ]
    KEY_HINTS = "space ticks, a all or none, enter accepts, escape cancels"

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        selected: Collection[str],
        accept: Accept[list[str]],
        *,
        allow_none: bool = False,
    ) -> None:
        super().__init__(title)
        self._choices, self._accept, self._allow_none = choices, accept, allow_none
        self._list = CheckList(
            *(
                (
                    literal(self, choice.name, "  ", (choice.summary, "$muted")),
                    index,
                    choice.name in selected,
                )
                for index, choice in enumerate(choices)
            )
        )

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self.note

    def action_toggle_all(self) -> None:
        if self._list.selected:
            self._list.deselect_all()
        else:
            self._list.select_all()

    def action_accept(self) -> None:
        names = [self._choices[index].name for index in sorted(self._list.selected)]
        if names or self._allow_none:
            self.submit(self._accept, names)
        else:
            self.show_note("Tick at least one.", is_error=True)
