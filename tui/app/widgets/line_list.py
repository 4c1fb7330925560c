"""An option list whose options are one line each."""

from textual.geometry import clamp
from textual.reactive import reactive
from textual.widgets import OptionList

PAGE_LINES = 10


class LineList(OptionList):
    """When the highlight moves, this repaints two lines where `OptionList` repaints them all."""

    highlighted: reactive[int | None] = reactive(None, repaint=False)

    def on_mount(self) -> None:
        self.watch(self, "highlighted", self._repaint_lines, init=False)

    def on_resize(self) -> None:
        self.scroll_to_highlight()

    def action_move(self, n_options: int) -> None:
        """Move the highlight by so many enabled options, stopping at either end."""
        enabled = [index for index, option in enumerate(self.options) if not option.disabled]
        if self.highlighted in enabled:
            position = enabled.index(self.highlighted) + n_options
            self.highlighted = enabled[clamp(position, 0, len(enabled) - 1)]

    # OptionList's own paging raises KeyError on a key typed before the list has been laid out.
    def action_page_up(self) -> None:
        self.action_move(-PAGE_LINES)

    def action_page_down(self) -> None:
        self.action_move(PAGE_LINES)

    def _repaint_lines(self, previous: int | None, current: int | None) -> None:
        for line in (previous, current):
            if line is not None:
                self.refresh_line(line)
