"""The top line: what is running, and how it stands."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from .text import literal


class TitleBar(Widget):
    """The description gives way to the status when the line is too short for both."""

    description = reactive("")
    status = reactive(("", ""))
    """A text and its style."""

    def render(self) -> Content:
        title = literal(self, ("fitscope  ", "bold $primary"), self.description)
        status = literal(self, " ", self.status)
        width = max(self.size.width - status.cell_length, 1)
        return title.truncate(width, ellipsis=True, pad=True) + status
