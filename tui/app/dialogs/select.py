"""A dialog for choosing one of a list, which typing narrows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from ..widgets.line_list import PAGE_LINES, LineList
from ..widgets.text import literal
from .dialog import Accept, Dialog
from .input import text_input

MAX_LISTED = 300  # OptionList measures every option, and a table may have thousands of columns
MAX_NAME_WIDTH = 64


@dataclass(frozen=True)
class Choice:
    name: str
    summary: str = ""
    """It is shown beside the name."""
    details: str = ""
    """It is shown under the list, in place of the summary."""
    error: str = ""
    """Why it cannot be chosen now."""
    group: str = ""
    """The heading that it is listed under."""
    mark: str = ""
    """A symbol before the name."""


class SelectDialog(Dialog):
    """The search box keeps the focus, and the arrows move through the list below it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", f"move({-PAGE_LINES})"),
        Binding("pagedown", f"move({PAGE_LINES})"),
    ]
    KEY_HINTS = "type to narrow, enter chooses, escape cancels"
    PLACEHOLDER = "Search"

    def __init__(
        self, title: str, choices: Sequence[Choice], accept: Accept[str], current: str = ""
    ) -> None:
        super().__init__(title)
        self.accept, self.input = accept, text_input(placeholder=self.PLACEHOLDER)
        self._choices, self._current = choices, current
        self._listed: dict[int, Choice] = {}  # by position in the list, which has headings too
        self._list = LineList()
        self._list.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield self.input
        yield self._list
        yield self.note

    def search(self, query: str) -> Sequence[Choice]:
        """Return the matches: an exact name first, then other names, then summaries and groups."""
        query = query.strip().casefold()
        matches = [
            c for c in self._choices if query in f"{c.name} {c.summary} {c.group}".casefold()
        ]
        return sorted(
            matches, key=lambda c: (c.name.casefold() != query, query not in c.name.casefold())
        )

    def choose(self, choice: Choice) -> None:
        if not choice.error:
            self.submit(self.accept, choice.name)

    def on_mount(self) -> None:
        self._list_matches("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list_matches(event.value)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def action_move(self, n_options: int) -> None:
        self._list.action_move(n_options)

    def on_option_list_option_highlighted(self) -> None:
        if self._list.highlighted in self._listed:
            choice = self._listed[self._list.highlighted]
            note = choice.error or choice.details or choice.summary
            self.show_note(note, is_error=bool(choice.error))
            if self._list.highlighted == min(self._listed):  # keep the first heading in view
                self._list.scroll_y = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.choose(self._listed[event.option_index])

    def _list_matches(self, query: str) -> None:
        matches, current = self.search(query), "" if query else self._current
        listed = [c for i, c in enumerate(matches) if i < MAX_LISTED or c.name == current]
        width = min(max((cell_len(choice.name) for choice in listed), default=0), MAX_NAME_WIDTH)
        options: list[Option] = []
        self._listed = {}
        # Matches are in order of rank, and so not by group.
        for group, choices in groupby(listed, lambda choice: "" if query.strip() else choice.group):
            if group:
                options.append(Option(literal(self, (group, "bold $primary")), disabled=True))
            for choice in choices:
                self._listed[len(options)] = choice
                options.append(Option(self._prompt(choice, width, " " * 2 * bool(group))))
        if n_unlisted := len(matches) - len(listed):
            more = literal(self, f"{n_unlisted:,} more: type to narrow the list")
            options.append(Option(more, disabled=True))
        self._list.clear_options().add_options(options)
        if listed:
            at_current = (i for i, choice in self._listed.items() if choice.name == current)
            self._list.highlighted = next(at_current, min(self._listed))
        else:
            self.show_note("Nothing matches.")

    def _prompt(self, choice: Choice, name_width: int, indent: str) -> Content:
        name = choice.name + " " * (max(name_width - cell_len(choice.name), 0) + 2)
        if choice.error:
            return literal(self, indent, (f"{name}(unavailable)", "dim"))
        mark = f"{choice.mark} " if choice.mark else ""
        return literal(self, indent, (mark, "$success"), (name, "bold"), choice.summary)
