"""Many straight lines as dots, all at once. plotext would take a call or more for each."""

import numpy as np

from fitscope.solvers.common.data import Ints

from .braille import DOTS_ACROSS, DOTS_DOWN, set_dots
from .marks import ChartDescription, Segments
from .signals import in_dots

DASH, GAP = 3, 2  # in dots
ASCII_DASH, ASCII_GAP = 4, 5  # a gap must empty a whole cell


def segment_cells(chart: ChartDescription, mark: Segments, *, ascii: bool) -> Ints:
    """Return each cell's Braille character, or 0. A segment that leaves the plot is not drawn."""
    size = np.array([DOTS_ACROSS, DOTS_DOWN]) * chart.cells
    ends = np.floor(in_dots(chart, mark.x.ravel(), mark.y.ravel()) + 0.5).reshape(-1, 2, 2)
    ends = ends[((ends >= 0) & (ends < size)).all(axis=(1, 2))]
    starts, spans = ends[:, 0], ends[:, 1] - ends[:, 0]
    lengths = np.abs(spans).max(axis=1)
    which, steps = np.nonzero(np.arange(lengths.max(initial=0) + 1) <= lengths[:, None])
    if mark.dashed:
        dash, gap = (ASCII_DASH, ASCII_GAP) if ascii else (DASH, GAP)
        is_inked = steps % (dash + gap) < dash
        which, steps = which[is_inked], steps[is_inked]
    dots = starts[which] + spans[which] * (steps / np.maximum(lengths[which], 1))[:, None]
    # A steep line thickens sideways, and a shallow one upwards.
    sideways = np.eye(2)[(np.abs(spans[:, 0]) >= np.abs(spans[:, 1])).astype(np.int64)][which]
    offsets = (np.arange(mark.thickness) - mark.thickness // 2)[:, None, None]
    dots = np.clip(np.floor(dots + offsets * sideways + 0.5), 0, size - 1).reshape(-1, 2)
    characters = np.zeros(chart.cells[::-1], np.int64)
    set_dots(characters, *dots.astype(np.int64).T)
    return characters
