"""A pane that has no chart, such as a table, as monospaced text that fills the slide."""

import re
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.collections import PolyCollection
from rich.cells import cell_len

from ..plots.content import PaneContent, Row
from .page import Page, Room
from .styles import paint_of

MAX_ROWS, MAX_SIZE = 32, 22
ADVANCE, ROW_HEIGHT = 0.6021, 1.3  # of DejaVu Sans Mono, in font sizes
# Other characters may come from a font of another width, so each is put in its own cell.
_RUN = re.compile(r"[!-~]+(?: [!-~]+)*(?![\u0300-\u036f])|\S[\u0300-\u036f]*")
# Blocks and rules are drawn as rectangles, which leave no seams: left, bottom, right and top.
_RECTANGLES = {
    **{chr(0x2580 + eighths): (0, 0, 1, eighths / 8) for eighths in range(1, 9)},
    **{chr(0x2590 - eighths): (0, 0, eighths / 8, 1) for eighths in range(1, 8)},
    **{"▀": (0, 0.5, 1, 1), "▐": (0.5, 0, 1, 1), "▖": (0, 0, 0.5, 0.5)},
    **{"─": (0, 0.47, 1, 0.53), "━": (0, 0.42, 1, 0.58), "│": (0.44, 0, 0.56, 1)},
}


def draw_text(page: Page, content: PaneContent, room: Room) -> None:
    rows = _shown_rows(content)
    spans = list(_placed(rows))
    inked = [(column, text) for _, column, text, _ in spans if text.strip()]
    if not inked:
        return
    first = min(column + len(text) - len(text.lstrip()) for column, text in inked)
    n_columns = max(column + cell_len(text.rstrip()) for column, text in inked) - first
    size = min(MAX_SIZE, room.width / n_columns / ADVANCE, room.height / len(rows) / ROW_HEIGHT)
    width, height = ADVANCE * size, ROW_HEIGHT * size
    left = room.centre - (n_columns / 2 + first) * width
    top = room.top - (room.height - len(rows) * height) / 3
    fonts = ["DejaVu Sans Mono", *matplotlib.rcParams["font.family"]]
    rectangles: list[Any] = []
    colours = []

    def fill(row: int, column: int, edges: tuple[float, ...], colour: str) -> None:
        x = [left + (column + edge) * width for edge in edges[::2]]
        y = [top - (row + 1 - edge) * height for edge in edges[1::2]]
        rectangles.append([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])
        colours.append(colour)

    for row, start, text, style in spans:
        paint = paint_of(style)
        if paint.background:
            fill(row, start, (0, 0, cell_len(text), 1), paint.background)
        for run in _RUN.finditer(text):
            column = start + cell_len(text[: run.start()])
            if run[0] in _RECTANGLES:
                fill(row, column, _RECTANGLES[run[0]], paint.colour)
            else:
                x, y = left + column * width, top - (row + 0.76) * height
                page.write(
                    x, y, run[0], size, family=fonts, color=paint.colour, weight=paint.weight
                )
    page.figure.add_artist(
        PolyCollection(rectangles, color=colours, linewidth=0.3, transform=page.points, zorder=1)
    )


def _shown_rows(content: PaneContent) -> list[Row]:
    """Drop blank rows at both ends, and keep as many around the focus as a slide can hold."""
    inked = [i for i, row in enumerate(content.rows) if any(text.strip() for text, _ in row)]
    if not inked:
        return []
    start, end = inked[0], inked[-1] + 1
    if end - start <= MAX_ROWS:
        return list(content.rows[start:end])
    kept, focus = MAX_ROWS - 1, content.focus_row or 0
    first = min(focus - kept // 2, end - kept) if focus >= start + kept else start
    more = f"… and {end - start - kept:,} more lines"
    return [*content.rows[first : first + kept], ((more, "dim"),)]


def _placed(rows: list[Row]) -> Iterator[tuple[int, int, str, str]]:
    """Yield the row, the first column, the text and the style of each span."""
    for index, row in enumerate(rows):
        column = 0
        for text, style in row:
            yield index, column, text, style
            column += cell_len(text)
