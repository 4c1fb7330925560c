"""A chart without axes, on which text, bars and lines are placed by column and row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ...plots.axis import Axis
from ...plots.content import Item, PaneContent, Row
from ...plots.text_layout import TextLayout
from ..context import ViewContext

Align = Literal["left", "centre", "right"]
MIN_COLUMN_NAME = 4  # with its ellipsis
BAR_EDGES = (-0.4, 0.24)  # half of a row in a terminal, so that neighbouring bars do not touch


def shortened(layout: TextLayout, name: str, width: int) -> str:
    """Cut out the middle of a long name, since related names often differ only at their ends."""
    name, n_last = layout.text(name), width * 2 // 5
    if "=" in name:  # the terms of one column differ only in their categories
        n_last = max(n_last, min(len(name) - name.index("="), width - MIN_COLUMN_NAME))
    if len(name) <= width or n_last < 2:
        return layout.truncate(name, width)
    return layout.truncate(name, width - n_last) + name[-n_last:]


class Diagram:
    """Collects marks and the cells that a click selects. Row 0 is at the top."""

    def __init__(self, context: ViewContext, width: int, height: int) -> None:
        self.width, self.height, self.palette = width, height, context.palette
        self.layout = context.text_layout(width)
        x, y = Axis(0, max(width, 2) - 1), Axis(1 - max(height, 2), 0)
        self._chart = context.chart(width, height, x, y, shape="diagram")
        self._targets: list[tuple[int, int, int, int, Item]] = []

    def text(
        self,
        column: float,
        row: int,
        text: str | Sequence[str],
        style: str = "",
        align: Align = "left",
        *,
        boxed: bool = False,
    ) -> None:
        if text and row < self.height:
            self._chart.text(column, -row, text, style, align=align, boxed=boxed)

    def spans(self, column: int, row: int, spans: Row) -> None:
        """Write a row of styled text, as far as the right edge."""
        for text, style in spans:
            shown = self.layout.truncate(text.rstrip(), self.width - column)
            self.text(column + len(shown) - len(shown.lstrip()), row, shown.strip(), style)
            column += len(shown) + len(text) - len(text.rstrip())

    def paragraph(self, row: int, text: str, style: str = "") -> int:
        """Wrap text over the whole width, and return the next free row."""
        lines = self.layout.wrapped(text, self.width)
        for offset, line in enumerate(lines):
            self.text(0, row + offset, line, style)
        return row + len(lines)

    def bars(
        self, starts: Sequence[float], ends: Sequence[float], rows: Sequence[int], style: str
    ) -> None:
        """Draw horizontal bars between positions, which are whole at the cells' left edges."""
        if len(rows):
            edges = np.column_stack([starts, ends]) - 0.5
            self._chart.bars(edges, np.add.outer(np.negative(rows), BAR_EDGES), style)

    def lines(self, paths: Sequence[Sequence[tuple[int, int]]], style: str) -> None:
        """Draw paths of horizontal and vertical lines through (column, row) corners."""
        if corners := [corner for path in paths for corner in (*path, (np.nan, np.nan))]:
            columns, rows = np.array(corners, np.float64).T
            self._chart.line(columns, -rows, style, ruled=True)

    def target(self, left: int, top: int, width: int, height: int, item: Item) -> None:
        self._targets.append((left, top, width, height, item))

    def render(
        self,
        title: str,
        caption: str = "",
        items: Sequence[Item] = (),
        moves: Mapping[str, Item] | None = None,
    ) -> PaneContent:
        content = self._chart.render(title, caption)
        return replace(content, items=tuple(items), moves=moves or {}, targets=tuple(self._targets))
