"""A few figures as horizontal bars, each with its name and its value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.formatting import number

from ..plots.axis import of_categories, spanning
from ..plots.chart import Chart
from .context import ViewContext

VALUE_WIDTH = 8


class Bar(NamedTuple):
    label: str
    value: float
    style: str
    text: str = ""
    """The value as it is written, if not to four digits."""


def bar_chart(
    context: ViewContext, width: int, height: int, name: str, bars: Sequence[Bar]
) -> Chart:
    """Draw bars from the top down, with room for the value beyond the longest."""
    values = np.nan_to_num([bar.value for bar in bars], posinf=0, neginf=0)
    room = 1 + VALUE_WIDTH / max(width - 12 - VALUE_WIDTH, VALUE_WIDTH)
    x = spanning(name, [0, values.max() * room or 1])
    y = of_categories("", tuple(bar.label for bar in reversed(bars)))
    chart = Chart(context.options.terminal, width, height, x, y, legend=False)
    cell = (chart.x.high - chart.x.low) / (chart.columns - 1)
    row = (chart.y.high - chart.y.low) / (chart.rows - 1)
    half = (int(0.3 / row) + 0.5) * row if row < 0.6 else row / 4  # whole rows, with a gap between
    for level, (bar, length) in enumerate(zip(reversed(bars), values[::-1], strict=True)):
        chart.bars([0, length], [level - half, level + half], bar.style)
        chart.text(length + 2 * cell, level, bar.text or number(bar.value), context.palette.strong)
    return chart
