"""Rows in a frame with a title."""

from collections.abc import Sequence

from rich.cells import cell_len

from ..plots.content import Row, Span
from ..plots.palette import palette
from ..plots.text import crop
from ..plots.text_layout import TextLayout

INSET = (2, 1)
"""From a box's corner to its first cell."""


def boxed(
    page: TextLayout,
    height: int,
    title: str,
    rows: Sequence[Row],
    *,
    caption: Span = ("", ""),
    focused: bool = False,
) -> list[Row]:
    """Exactly as wide as the page, and as high as asked. The caption sits in the lower edge."""
    colours = palette(page.terminal)
    ink, side = colours.accent if focused else colours.faint, colours.symbol("│", "|")
    body = [
        ((f"{side} ", ink), *crop(row, page.width - 4, pad=True), (f" {side}", ink))
        for row in [*rows, *[()] * height][: max(height - 2, 0)]
    ]
    top, bottom = rule(page, "╭╮", (title, "bold"), ink), rule(page, "╰╯", caption, ink)
    return [crop(row, page.width, pad=True) for row in (top, *body, bottom)][:height]


def rule(page: TextLayout, corners: str, label: Span, ink: str) -> Row:
    left, right, line = tuple("++-" if page.terminal.ascii else f"{corners}─")
    text = f" {page.truncate(label[0], page.width - 4)} " if label[0] else ""
    return (left, ink), (text, label[1]), (line * (page.width - 2 - cell_len(text)) + right, ink)
