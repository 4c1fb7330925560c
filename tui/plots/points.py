"""Many points as cells, all at once. plotext would make several objects for each."""

from collections.abc import Sequence

import numpy as np

from .braille import BITS, BRAILLE, DOTS_ACROSS, DOTS_DOWN
from .marks import ChartDescription, Points
from .plotext_guard import Layer
from .signals import visible_dots


def point_cells(chart: ChartDescription, marks: Sequence[Points], styles: Sequence[int]) -> Layer:
    """Draw points in order. Dots that share a cell are merged, and take the last one's style."""
    layer = Layer(*np.zeros((2, *chart.cells[::-1]), np.int64))
    for mark, style in zip(marks, styles, strict=True):
        x, y = visible_dots(chart, mark.x, mark.y).T
        columns, across = np.divmod(x, DOTS_ACROSS)
        rows, down = np.divmod(DOTS_DOWN * chart.cells[1] - 1 - y, DOTS_DOWN)
        if mark.marker:
            layer.characters[rows, columns] = ord(mark.marker[0])
        else:
            dots = BITS[down, across].astype(np.int64) + BRAILLE
            np.bitwise_or.at(layer.characters, (rows, columns), dots)
        layer.styles[rows, columns] = style
    return layer
