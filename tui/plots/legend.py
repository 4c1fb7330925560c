"""A legend of a row or two. plotext's own is a box that covers seven rows of the plot."""

from collections.abc import Sequence

from rich.cells import cell_len

from .content import Row
from .marks import LegendEntry
from .palette import palette
from .text import justify, width_of
from .text_layout import TextLayout

KEY_WIDTH = 5  # what an entry takes besides its label
MIN_LABEL_WIDTH = 16


def rows_needed(heading: str, labels: Sequence[str], layout: TextLayout) -> int:
    """Return how many rows show a heading and entries with these labels."""
    rows, room = 1, layout.width - cell_len(heading)
    for label in labels:
        needed = min(cell_len(layout.text(label)) + KEY_WIDTH, layout.width)
        rows, room = (rows, room) if needed <= room else (rows + 1, layout.width)
        room -= needed
    return rows


def legend_width(entries: Sequence[LegendEntry], layout: TextLayout) -> int:
    """Return the width of the entries in one row, with their whole labels."""
    return sum(cell_len(layout.text(sample + label)) + 3 for sample, _, label in entries)


def legend_rows(
    heading: str, entries: Sequence[LegendEntry], layout: TextLayout, n_rows: int = 1
) -> list[Row]:
    """Lay out a heading and then the entries. Those that do not fit are counted, as "+2 more"."""
    muted = palette(layout.terminal).muted
    rooms = [layout.width - cell_len(heading), *[layout.width] * (n_rows - 1)]
    whole = legend_width(entries, layout)
    longest = max(MIN_LABEL_WIDTH, sum(rooms) // max(len(entries), 1) - KEY_WIDTH)
    limit = whole if whole <= sum(rooms) else longest
    waiting: list[Row] = [
        (("  ", ""), (sample, style), (f" {layout.truncate(label, limit)}", muted))
        for sample, style, label in entries
    ]
    lines: list[list[Row]] = []
    for room in rooms:
        lines.append([])
        while waiting and sum(map(width_of, (*lines[-1], waiting[0]))) <= room:
            lines[-1].append(waiting.pop(0))
    if n_left_out := len(waiting):
        while (
            lines[-1] and sum(map(width_of, lines[-1])) + len(f"  +{n_left_out} more") > rooms[-1]
        ):
            lines[-1].pop()
            n_left_out += 1
        lines[-1].append(((f"  +{n_left_out} more", muted),))
    return [
        justify(() if index else ((heading, muted),), sum(line, ()), layout.width)
        for index, line in enumerate(lines)
    ]
