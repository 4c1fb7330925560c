"""The widget that every part of the main screen is: rows, of which only what changed is sent."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ..plots.content import Row
from ..plots.text import crop, width_of


class Sheet(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.rows: list[Row] = []

    def show(self, rows: Sequence[Row]) -> None:
        before, self.rows = self.rows, list(rows)
        pairs = enumerate(zip_longest(before, self.rows, fillvalue=()))
        if regions := [self._changed(y, old, new) for y, (old, new) in pairs if old != new]:
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        base, width = self.rich_style, self.size.width
        row = crop(self.rows[y] if y < len(self.rows) else (), width, pad=True)
        return Strip([Segment(text, _styled(base, style)) for text, style in row], width)

    def _changed(self, y: int, old: Row, new: Row) -> Region:
        width = self.size.width
        start = width_of(_common(old, new))
        aligned = width_of(old) == width_of(new)
        stop = width_of(new) - width_of(_common(old[::-1], new[::-1])) if aligned else width
        return Region(start, y, stop - start, 1) if start < stop else Region(0, y, width, 1)


def _common(one: Row, other: Row) -> Row:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((i for i, (a, b) in pairs if a != b), min(len(one), len(other)))]


@lru_cache(maxsize=4096)
def _styled(base: Style, style: str) -> Style:
    return base + Style.parse(style)
