"""A chart's axes around its data area, as plotext draws them."""

from rich.cells import cell_len

from .axis import Axis
from .content import Row
from .marks import ChartDescription
from .palette import palette
from .plotext_guard import frame
from .text import crop, in_ascii_cells
from .text_layout import TextLayout

MIN_LABEL_WIDTH = 4  # so that a plot does not shift when its numbers gain a digit
_BLANK = "\ue000"


def gutter_width(y: Axis, layout: TextLayout) -> int:
    """Return the width of the y axis with its labels."""
    widest = max((cell_len(layout.text(label)) for _, label in y.ticks), default=0)
    least = MIN_LABEL_WIDTH if layout.width >= 40 else 1
    return 1 + max(least, min(widest, max(10, layout.width // 4)))


def framed(
    area: list[Row], chart: ChartDescription, layout: TextLayout, *, name_has_row: bool
) -> list[Row]:
    """Put the axes, their ticks and the name of the x axis around the rows of the data area."""
    colours, (columns, rows) = palette(layout.terminal), chart.cells
    left = gutter_width(chart.y, layout) - 1
    y_labels = {cell: layout.truncate(label, left) for cell, label in _in_cells(chart.y, rows)}
    x_ticks = _in_cells(chart.x, columns)
    if len(x_ticks) > 2 and not chart.x.labels:  # a label pushed far from its tick would mislead
        x_ticks = [(at, text) for at, text in x_ticks if at + len(text) // 2 <= columns + 2]
    longest = x_ticks[1][0] - x_ticks[0][0] - 1 if len(x_ticks) > 1 else columns
    # plotext gets stand-ins for the labels of the y axis, so that the area's place is known.
    *sides, rule, x_labels = frame(
        columns,
        rows,
        tuple((cell, _for_plotext(layout.truncate(label, longest))) for cell, label in x_ticks)
        or ((0, _BLANK),),
        tuple((cell, "0" * left) for cell in y_labels or (0,)),
    )
    lines = in_ascii_cells if layout.terminal.ascii else str
    drawn: list[Row] = []
    for row, (side, cells) in enumerate(zip(sides, area, strict=True)):
        label = y_labels.get(rows - 1 - row, "")
        gutter = " " * (left - cell_len(label)) + label
        drawn.append(((gutter, colours.muted), (lines(side[left]), colours.faint), *cells))

    lower: Row = ((lines(rule), colours.faint),)
    labels: Row = ((x_labels.replace(_BLANK, " ").rstrip(), colours.muted),)
    name = layout.truncate(
        chart.x.name, columns if name_has_row else max(layout.width - left - 4, 4)
    )
    if name_has_row:
        centred = " " * (left + 1 + (columns - cell_len(name)) // 2) + name
        return [*drawn, lower, labels, ((centred, colours.muted),)]
    if name:  # at the end of the axis, or past it if there is room
        end = min(len(rule), layout.width - cell_len(name) - 1)
        lower = (*crop(lower, end), (f" {name}", colours.muted))
    return [*drawn, lower, labels]


def _for_plotext(label: str) -> str:
    """Drop characters of no width, which plotext counts. It takes a blank label for a marker."""
    return "".join(c for c in label if cell_len(c)).strip() or _BLANK


def _in_cells(axis: Axis, cells: int) -> list[tuple[int, str]]:
    per_cell = (axis.high - axis.low) / (cells - 1)
    return [(round((position - axis.low) / per_cell), label) for position, label in axis.ticks]
