"""Several small plots in one pane."""

from collections.abc import Callable, Sequence
from functools import reduce

from rich.cells import cell_len

from ...plots.content import PaneContent, Row, Span
from ...plots.palette import palette
from ...plots.text import crop, justify
from ...plots.text_layout import BLANK, GAP, TextLayout, beside


def side_by_side(panels: Sequence[Callable[[int], PaneContent]], layout: TextLayout) -> list[Row]:
    """Draw panels of equal width in a row. Each is a function of its width."""
    each = max(0, (layout.width - GAP * (len(panels) - 1)) // len(panels))
    drawn = [[crop(row, each, pad=True) for row in panel(each).rows] for panel in panels]
    rows = reduce(lambda a, b: beside(a, b, sum(cell_len(t) for t, _ in a[0]) if a else 0), drawn)
    return [crop(row, layout.width) for row in rows]


def legend(name: str, keys: Sequence[tuple[str, str, str]], layout: TextLayout) -> Row:
    """Lay out one legend for several panels. A key is a symbol, its style and its label."""
    muted, spans = palette(layout.terminal).muted, list[Span]()
    for sample, style, label in keys:
        spans += (f"  {sample}", style), (f" {label}", muted)
    return justify(((layout.text(name), muted),), tuple(spans), layout.width)


def padded_pane(title: str, rows: Sequence[Row], layout: TextLayout, height: int) -> PaneContent:
    """Crop or pad rows to exactly the size of the pane."""
    shown = [*rows, *[BLANK] * height][: max(height, 0)]
    return PaneContent(title, tuple(crop(row, layout.width) for row in shown))
