"""The list of every key."""

from collections.abc import Mapping, Sequence

from textual.binding import Binding

from ...plots.content import Row
from .text import TextDialog

KEY_WIDTH = 10


def help_dialog(sections: Mapping[str, Sequence[Binding]]) -> TextDialog:
    """List each binding that has a tooltip, under its section's title, by the first of its keys."""
    rows: list[Row] = []
    for title, bindings in sections.items():
        rows += [(), ((title, "bold"),)]
        for binding in bindings:
            if binding.tooltip:
                key = binding.key.partition(",")[0].replace("comma", ",")
                rows.append(((f"{key:>{KEY_WIDTH}}  ", "bold $primary"), (binding.tooltip, "")))
    return TextDialog("Keys", rows[1:])
