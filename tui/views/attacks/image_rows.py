"""Rows of images, each under a heading and above a few lines of text."""

from collections.abc import Sequence
from typing import NamedTuple

from fitscope.solvers.common.data import Floats

from ...plots.text_layout import TextLayout
from ..images.grid import rows_of, sizes
from ..images.image_chart import ImageChart, Tone

GAP = 1


class Tile(NamedTuple):
    heading: str
    image: Floats
    tone: Tone
    text: str = ""
    style: str = ""


def image_rows(layout: TextLayout, height: int, rows: Sequence[Sequence[Tile]]) -> ImageChart:
    """Draw images of one shape as large as they fit, in rows of equal length."""
    chart, n_across = ImageChart(layout.terminal, layout.width, height), len(rows[0])
    width = max((layout.width + GAP) // n_across - GAP, 1)
    n_lines = max(len(layout.wrapped(tile.text, width)) for row in rows for tile in row)
    size = next(sizes(rows[0][0].image.shape, width, height // len(rows) - 1 - n_lines))
    each_height = 1 + rows_of(size) + n_lines
    each_height += (each_height + 1) * len(rows) - 1 <= height
    first_top = max(height + 1 - each_height * len(rows), 0) // 2
    for down, row in enumerate(rows):
        for across, tile in enumerate(row):
            left, top = across * (width + GAP), first_top + down * each_height
            inset = (width - size[1]) // 2
            chart.image(left + inset, top + 1, tile.image, size, tile.tone)
            lines = enumerate(layout.wrapped(tile.text, width), top + 1 + rows_of(size))
            for at, text in [(top, tile.heading), *lines]:
                indent = max(min(inset, width - len(text)), 0)
                style = "bold" if at == top else tile.style
                chart.text(left + indent, at, text, style, width - indent)
    return chart
