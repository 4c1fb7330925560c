"""The top line: what is running, and how it stands."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from .text import literal

STATUS_WIDTH = 13  # fixed, so that the labels do not come and go with the status


class TitleBar(Widget):
    """On a line too short for everything the labels go first, and then the names are cut."""

    parts: reactive[tuple[tuple[str, str], ...]] = reactive(())
    """The experiment's parts, each as a label and a name, such as ("model", "svm")."""
    status = reactive(("", ""))
    """A text and its style."""

    def render(self) -> Content:
        brand, status = (
            literal(self, ("fitscope  ", "bold $primary")),
            literal(self, " ", self.status),
        )
        labelled = (literal(self, (f"{label}: ", "$muted"), name) for label, name in self.parts)
        title = brand + Content("  ").join(labelled)
        if title.cell_length > self.size.width - STATUS_WIDTH:
            title = brand + literal(self, " · ".join(name for _, name in self.parts))
        width = max(self.size.width - status.cell_length, 1)
        return title.truncate(width, ellipsis=True, pad=True) + status
