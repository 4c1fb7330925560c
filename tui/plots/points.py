"""Many points as cells, all at once. plotext would make several objects for each."""

from collections.abc import Sequence

import numpy as np

from .braille import DOTS_ACROSS, DOTS_DOWN, set_dots
from .marks import ChartDescription, Points
from .plotext_guard import Layer
from .signals import visible_dots


def point_cells(chart: ChartDescription, marks: Sequence[Points], styles: Sequence[int]) -> Layer:
    """Draw points in order. Dots that share a cell are merged, and take the last one's style."""
    layer = Layer(*np.zeros((2, *chart.cells[::-1]), np.int64))
    for mark, style in zip(marks, styles, strict=True):
        x, y = visible_dots(chart, mark.x, mark.y).T
        columns, rows = x // DOTS_ACROSS, -1 - y // DOTS_DOWN
        if mark.marker:
            layer.characters[rows, columns] = ord(mark.marker[0])
        else:
            set_dots(layer.characters, x, y)
        layer.styles[rows, columns] = style
    return layer
