"""Labelled bars, such as those of feature importances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...plots.content import PaneContent
from ..context import ViewContext
from .diagram import Diagram, shortened
from .paging import chosen_index, page_items

MIN_BAR_WIDTH = 4


class Bar(NamedTuple):
    name: str
    value: str
    size: float
    style: str = ""
    """The style of its name and value."""
    suffix: str = ""
    """Follows the name, and is never shortened."""


def draw_bars(
    diagram: Diagram,
    bars: Sequence[Bar],
    left: int,
    top: int,
    width: int,
    *,
    headings: tuple[str, str] = ("", ""),
    longest: float = 0.0,
    pitch: int = 1,
) -> int:
    """Draw a name, a value and a bar on each row, under headings. Return the next free row."""
    layout, muted = diagram.layout, diagram.palette.muted
    value_width = max((len(bar.value) for bar in bars), default=0)
    room, suffixes = width - value_width - MIN_BAR_WIDTH - 2, (layout.text(b.suffix) for b in bars)
    names = [
        shortened(layout, bar.name, room - len(suffix)) + suffix
        for bar, suffix in zip(bars, suffixes, strict=True)
    ]
    name_width = max(map(len, names), default=0)
    name_width += name_width < room
    if all(headings):
        name_width = max(name_width, min(len(headings[0]) + 1, width // 2))
    start = left + name_width + value_width + 2
    if any(headings):
        diagram.text(left, top, layout.truncate(headings[0], width), muted)
        # A long heading starts left of its column, as far as the first one leaves room.
        indent = min(name_width + 1, max(width - len(headings[1]), len(headings[0]) + 1))
        diagram.text(left + indent, top, layout.truncate(headings[1], width - indent), muted)
        top += 1
    rows = range(top, top + pitch * len(bars), pitch)
    for row, name, bar in zip(rows, names, bars, strict=True):
        diagram.text(left, row, name, bar.style)
        diagram.text(start - 2, row, bar.value, bar.style, "right")
    per_unit = max(left + width - start, 0) / (
        longest or max((b.size for b in bars), default=0) or 1
    )
    ends = [start + per_unit * bar.size for bar in bars]
    diagram.bars([start] * len(bars), ends, rows, diagram.palette.accent)
    return rows.stop


def importance_bars(context: ViewContext) -> list[Bar]:
    """Rank the features by importance, if the model has several and has used any."""

    def rank() -> list[Bar]:
        importances, terms = context.model.importances, context.model.terms
        if importances is None or len(importances) < 2 or not importances.any():
            return []
        order = np.argsort(-importances, kind="stable")
        return [Bar(terms[i], f"{importances[i]:.3f}", float(importances[i])) for i in order]

    return context.cached_for_step("importances", rank)


def draw_importances(
    diagram: Diagram, bars: Sequence[Bar], left: int, top: int, width: int, height: int
) -> int:
    """Draw the most important features in so many rows, and return the next free row."""
    shown = bars[: max(height - 1, 0)]
    if not shown:
        return top
    part = f", top {len(shown)} of {len(bars):,}" * (len(shown) < len(bars))
    heading = f"Feature importance{part}" if len(part) + 18 <= width else f"Importance{part}"
    return draw_bars(diagram, shown, left, top, width, headings=(heading, ""))


def importances_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw a page of all the importances."""
    bars, diagram = importance_bars(context), Diagram(context, width, height)
    size = max(height - 1, 1)
    n_pages = -(-len(bars) // size)
    first = size * chosen_index(context.options.selected[1:], n_pages)
    shown, pitch = bars[first : first + size], max(1, min(3, size // len(bars)))
    headings = "Share of the total gain", ""
    draw_bars(diagram, shown, 0, 0, width, headings=headings, longest=bars[0].size, pitch=pitch)
    caption = f"{first + 1:,}–{first + len(shown):,} of {len(bars):,}" * (n_pages > 1)
    return diagram.render("Feature importance", caption, page_items(n_pages))
