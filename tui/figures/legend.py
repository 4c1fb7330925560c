"""A legend that lies beside, above or below the data, and never on it."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..plots.marks import LegendEntry
from .page import Page, Room
from .styles import DASHES, marker_layers, paint_of

MIN_SIZE = 12
MAX_ROWS = 4
GAP = 10
_ROW_HEIGHT, _KEY_WIDTH = 1.45, 3.3  # in font sizes; the key is what an entry takes besides text


def legend_across(
    page: Page,
    entries: Sequence[LegendEntry],
    room: Room,
    size: float,
    side: Literal["top", "bottom"],
) -> None:
    """Put a legend in as few rows as it needs along one side of a room, and shrink the room."""
    if not entries:
        return
    max_rows = MAX_ROWS if room.height > 300 else 2
    entries, size, n_columns = _arranged(page, entries, room.width, size, max_rows)
    at_top = side == "top"
    anchor = room.centre, room.top if at_top else room.bottom
    place = "upper center" if at_top else "lower center"
    height = page.size_of(_legend(page, entries, size, n_columns, place, anchor))[1]
    if at_top:
        room.top -= height + GAP / 2
    else:
        room.bottom += height + GAP


def legend_beside(page: Page, entries: Sequence[LegendEntry], room: Room, size: float) -> Legend:
    """Put a legend in one column at the right of a room, and shrink the room."""
    size = max(min(size, room.height / _ROW_HEIGHT / len(entries)), MIN_SIZE)
    entries = _at_most(entries, int(room.height / _ROW_HEIGHT / size))
    entries = [e._replace(label=page.shortened(e.label, size, room.width / 3)) for e in entries]
    anchor = room.right, (room.top + room.bottom) / 2
    legend = _legend(page, entries, size, 1, "center right", anchor)
    room.right -= page.size_of(legend)[0] + GAP
    return legend


def _arranged(
    page: Page, entries: Sequence[LegendEntry], width: float, size: float, max_rows: int
) -> tuple[list[LegendEntry], float, int]:
    """Choose the entries, the font size and the number of columns that fit a width."""
    longest = width / min(len(entries), 2 if len(entries) < 6 else 3.5) - _KEY_WIDTH * MIN_SIZE
    shown = [e._replace(label=page.shortened(e.label, MIN_SIZE, longest)) for e in entries]
    ems = {e.label: page.width_of(e.label, 20) / 20 + _KEY_WIDTH for e in shown}
    for count in range(len(shown), 0, -1):
        kept = _at_most(shown, count)
        for n_rows in range(1, max_rows + 1):
            columns = [kept[start : start + n_rows] for start in range(0, len(kept), n_rows)]
            largest = width / sum(max(ems.get(e.label, 9) for e in each) for each in columns)
            if largest >= (min(MIN_SIZE, size) if n_rows == max_rows else 0.85 * size):
                # matplotlib evens out its columns, which blank entries prevent.
                blanks = [LegendEntry("", "", "")] * (-len(kept) % n_rows)
                return [*kept, *blanks], min(size, largest), math.ceil(len(kept) / n_rows)
    return _at_most(shown, 1), MIN_SIZE, 1


def _at_most(entries: Sequence[LegendEntry], count: int) -> list[LegendEntry]:
    if len(entries) <= count:
        return list(entries)
    return [*entries[: count - 1], LegendEntry("", "", f"+{len(entries) - count + 1} more")]


def _legend(
    page: Page,
    entries: Sequence[LegendEntry],
    size: float,
    n_columns: int,
    place: Any,
    anchor: tuple[float, float],
) -> Legend:
    legend = page.figure.legend(
        [_sample(entry, size) for entry in entries],
        ["label"] * len(entries),  # matplotlib would skip a label that starts with "_"
        loc=place,
        bbox_to_anchor=anchor,
        bbox_transform=page.points,
        ncols=n_columns,
        fontsize=size,
        frameon=False,
        borderpad=0.1,
        borderaxespad=0,
        handlelength=1.6,
        handletextpad=0.4,
        columnspacing=1.2,
        labelspacing=0.35,
    )
    for text, entry in zip(legend.get_texts(), entries, strict=True):
        text.set_text(entry.label)
    return legend


def _sample(entry: LegendEntry, size: float) -> Any:
    """Return the artists that stand for a marker, a line or a bar."""
    paint, characters = paint_of(entry.style), set(entry.sample)
    if entry.sample == "·":  # the dots themselves may be too small to show their colour
        return Line2D([], [], color=paint.colour, marker="o", markersize=0.4 * size, ls="none")
    if not entry.sample.strip():
        return Patch(facecolor=paint.background or "none", linewidth=0)
    if characters <= set("█▇▆▀▄▓▒░"):
        return Patch(facecolor=paint.colour, linewidth=0)
    parts: list[Artist] = []
    lines = characters & set("─━┈┄╌") if len(entry.sample) > 1 else set()
    if lines:
        dashes: Any = "-" if lines & set("─━") else DASHES
        parts.append(Line2D([], [], color=paint.colour, linewidth=size / 6.5, linestyle=dashes))
    for marker in sorted(characters - lines)[:1]:
        parts += [Line2D([], [], **keys) for keys in marker_layers(marker, entry.style, 0.6 * size)]
    return tuple(parts)
