"""Charts with a labelled row for each category, and horizontal bars in those rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..plots.axis import Axis, of_categories, spanning
from ..plots.chart import Chart
from ..plots.text_layout import TextLayout


def plot_rows(layout: TextLayout, height: int, *, legend: bool = True) -> int:
    """Return how many rows of data a chart of this height has."""
    return Chart(layout.terminal, layout.width, height, Axis(0, 1), Axis(0, 1), legend=legend).rows


class RowChart:
    """A chart whose categories run from the top down. `y` holds the position of each."""

    def __init__(
        self,
        layout: TextLayout,
        height: int,
        x: Axis,
        labels: Sequence[str],
        name: str = "",
        *,
        texts: Sequence[str] = (),
        legend: bool = True,
    ) -> None:
        """Leave room beyond the end of `x` for `texts`, which `write` puts after the bars."""
        y = of_categories(name, tuple(labels[::-1]))
        self.chart = Chart(layout.terminal, layout.width, height, x, y, legend=legend)
        self._texts = [layout.text(text) for text in texts]
        if texts:
            room = min((max(map(len, self._texts)) + 3) / self.chart.columns, 0.5)
            x = replace(x, high=x.low + (x.high - x.low) / (1 - room))
            self.chart = Chart(layout.terminal, layout.width, height, x, y, legend=legend)
        self.y = np.arange(len(labels), dtype=np.float64)[::-1]
        self.cell_width = (self.chart.x.high - self.chart.x.low) / (self.chart.columns - 1)

    def bars(
        self,
        rows: ArrayLike,
        starts: ArrayLike,
        ends: ArrayLike,
        style: str,
        label: str = "",
        *,
        max_cells: int = 3,
    ) -> None:
        """Draw a bar in each of these rows, thin enough that neighbours do not touch."""
        pitch = round((self.chart.rows - 1) / (self.chart.y.high - self.chart.y.low))
        half = min(pitch - 1, max_cells) / 2 / max(pitch, 1)
        edges = (-half, half) if pitch > 1 else (-0.45, 0.0)
        y, starts, ends = np.broadcast_arrays(self.y[np.asarray(rows, np.int64)], starts, ends)
        self.chart.bars(np.column_stack([starts, ends]), y.reshape(-1, 1) + edges, style, label)

    def write(self, row: int, end: float, style: str = "") -> None:
        """Write a row's text after the end of its bar."""
        x = min(max(end, 0, self.chart.x.low) + 2 * self.cell_width, self.chart.x.high)
        self.chart.text(x, self.y[row], self._texts[row], style)


def from_zero(name: str, values: ArrayLike, *, whole: bool = False) -> Axis:
    """Make an axis for bars of these lengths."""
    lengths = np.asarray(values, dtype=np.float64)
    return spanning(name, lengths, [0] if np.nan_to_num(lengths).any() else [0, 1], whole=whole)
