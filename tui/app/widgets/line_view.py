"""A widget for rows of styled text, which repaints only the cells that changed."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ...plots.content import Row
from ...plots.text import crop, width_of


class LineView(Widget):
    """Shows rows through Textual's line API. `Static` would send every row of every frame."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []

    def update(self, rows: Sequence[Row]) -> None:
        previous, self.rows = self.rows, list(rows)
        pairs = enumerate(zip_longest(previous, self.rows, fillvalue=()))
        if regions := [self._changed_region(y, old, new) for y, (old, new) in pairs if old != new]:
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        base, width = self.rich_style, self.size.width
        row = crop(self.rows[y] if y < len(self.rows) else (), width, pad=True)
        return Strip([Segment(text, _combined(base, style)) for text, style in row], width)

    def _changed_region(self, y: int, old: Row, new: Row) -> Region:
        start, stop = width_of(_common_prefix(old, new)), self.size.width
        if width_of(old) == width_of(new):
            stop = width_of(new) - width_of(_common_prefix(old[::-1], new[::-1]))
        if start >= stop:
            start, stop = 0, self.size.width
        return Region(start, y, stop - start, 1)


def _common_prefix(one: Row, other: Row) -> Row:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((i for i, (a, b) in pairs if a != b), min(len(one), len(other)))]


@lru_cache(maxsize=4096)
def _combined(base: Style, style: str) -> Style:
    return base + Style.parse(style)
