"""The data's rows as points: solid for training, hollow for validation, or dots in a crowd."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasSampleWeights, HasSupportVectors

from ...plots.chart import Chart
from ..context import ViewContext
from .crowding import Mask, cells_at, dodge, is_crowded
from .feature_slice import FeatureSlice
from .points import drawn_rows, edited_rows, named_classes, shown_rows

CELLS_PER_MARKER = 16  # among dots, more markers than this allows would crowd the plot again
MAX_SEPARATED = 60  # so few points each get a cell of their own
MAX_CLEARED_ROWS = 40
MAX_UNMENTIONED = 0.02  # of the rows, which a missing value keeps off the plot


class Scatter:
    """The `drawn_rows` at their places on a chart."""

    def __init__(
        self,
        chart: Chart,
        context: ViewContext,
        slice_: FeatureSlice,
        x: Floats,
        y: Floats,
        *,
        may_yield: bool = True,
    ) -> None:
        self.chart, self.context, self.slice, self.x, self.y = chart, context, slice_, x, y
        self.rows, self.held_out = drawn_rows(chart, context)
        self.added, self.relabelled = edited_rows(context, self.rows)
        self._has_classes = bool(slice_.data.n_classes)
        groups = slice_.data.y[self.rows] if self._has_classes else self.held_out
        self._colours = groups.astype(np.int64)
        self._max_markers = chart.rows * chart.columns // CELLS_PER_MARKER
        # A cell has one colour, so a crowd of dots would take the line's. A few just merge with it.
        is_crowd = len(self.rows) > 3 * chart.columns and chart.rows < MAX_CLEARED_ROWS
        self._yields_to_lines = may_yield and is_crowd

    def choose_style(self, lines: Mask | None, *, for_detail: bool) -> str:
        """Return "markers", "dots" or "hidden", given the cells of the model's lines, if any."""
        if (chosen := self.context.options.points) != "auto":
            return chosen
        if lines is None:
            return "markers"
        crowded = for_detail or is_crowded(self.chart, self.context, self.x, self.y, lines)
        return "dots" if crowded else "markers"

    def name_groups(self, style: str) -> None:
        """Start the legend with the classes or the sets, and say if any rows are left out."""
        chart, palette = self.chart, self.context.palette
        dot = palette.symbol("·", ".")
        for code, name in enumerate(named_classes(self.slice)):
            sample = {
                "markers": palette.marker(code),
                "dots": self._small_marker(code) or dot,
                "hidden": palette.region(code, 0).texture or palette.bar_sample,
            }
            chart.add_legend(sample[style], palette.colour(code), name)
        if n_unnamed := self.slice.data.n_classes - len(named_classes(self.slice)):
            chart.add_legend("", "", f"+{n_unnamed} more")
        if not self._has_classes and style != "hidden":
            for index, name in enumerate(("train", "validation")[: 1 + int(self.held_out.any())]):
                marker = palette.marker(0, hollow=index > 0)
                marker = (self._small_marker(index) or dot) if style == "dots" else marker
                chart.add_legend(marker, palette.colour(index), name)
        if style == "hidden":
            chart.add_legend("", "", "points hidden")
        elif len(self.rows) < sum(
            len(self.context.prepared.rows[n]) for n in ("train", "validation")
        ):
            chart.add_legend("", "", f"{len(self.rows):,} of {len(self.slice.data):,} rows")
        cells = self.slice.data.X[self.rows[:, None], np.array(self.slice.columns, np.int64)]
        missing = np.isnan(cells).any(axis=1)
        if style != "hidden" and missing.sum() > MAX_UNMENTIONED * len(cells):
            chart.add_legend("", "", f"{missing.mean():.0%} missing, not drawn")

    def draw(self, style: str, lines: Mask | None, *, is_plain: bool) -> None:
        """Draw the points in a style, with marks of their own for support vectors and edits."""
        if style == "markers":
            self._draw_markers()
        elif style == "dots":
            self._draw_dots(lines, is_plain=is_plain)
        if style != "hidden":
            self._draw_edits()

    def explain(self, style: str) -> None:
        """Add the entries that are the first to go if the legend is full."""
        palette = self.context.palette
        if style == "markers" and self.held_out.any():
            self.chart.add_legend(palette.marker(0, hollow=True), palette.muted, "validation")
        if style == "dots" and self._yields_to_lines and not self.context.is_untrained:
            self.chart.add_legend("", "", "lines cover dots")

    def _draw_markers(self) -> None:
        chart, palette = self.chart, self.context.palette
        if len(self.rows) <= MAX_SEPARATED and not (self._has_classes or chart.x.labels):
            self.x = dodge(chart, self.x, self.y)
        light, marked, label = self._emphasis()
        self._draw(light, palette.symbol("·", "."))
        self._draw(self.held_out, hollow=True)
        self._draw(~(self.held_out | light))
        self._draw(marked, highlighted=True)
        chart.add_legend(palette.marker(0), palette.highlight(0), label)

    def _draw_dots(self, lines: Mask | None, *, is_plain: bool) -> None:
        chart, palette = self.chart, self.context.palette
        marked, label = (np.zeros(len(self.rows), bool), "") if is_plain else self._emphasis()[1:]
        shown = np.ones(len(self.rows), bool)
        if lines is not None and self._yields_to_lines:
            rows, columns, _ = cells_at(chart, self.x, self.y)
            shown = ~lines[rows, columns]
        are_few = marked.sum() <= self._max_markers
        for colour in np.unique(self._colours).tolist():
            own, style = shown & (self._colours == colour), palette.colour(colour)
            marker = self._small_marker(colour)
            if not are_few:  # the other rows make way
                rest = own & ~marked
                chart.points(self.x[rest], self.y[rest], marker, palette.faded(colour, 0.65))
                own &= marked
            chart.points(self.x[own], self.y[own], marker, style)
        if are_few:
            self._draw(marked, highlighted=True)
            chart.add_legend(palette.marker(0), palette.highlight(0), label)
        else:
            chart.add_legend("", "", f"bright: {label}")

    def _small_marker(self, colour: int) -> str:
        """Return "" for the smallest dot. Where no colour tells groups apart, a shape must."""
        palette = self.context.palette
        return palette.small_marker(colour) if palette.terminal.colours == "none" else ""

    def _draw_edits(self) -> None:
        palette, changed = self.context.palette, "relabelled" if self._has_classes else "moved"
        for chosen, marker, label in (
            (self.added, "+", "added"),
            (self.relabelled, palette.symbol("×", "*"), changed),
        ):
            for colour in np.unique(self._colours[chosen]).tolist():
                own = chosen & (self._colours == colour)
                style = f"bold {palette.highlight(colour)}"
                self.chart.points(self.x[own], self.y[own], marker, style, label)

    def _draw(
        self, chosen: Mask, marker: str = "", *, hollow: bool = False, highlighted: bool = False
    ) -> None:
        """Draw some of the rows, each with its class's marker unless one is given."""
        chart, palette = self.chart, self.context.palette
        x, y, colours = self.x[chosen], self.y[chosen], self._colours[chosen]
        visible = chart.majority(x, y, colours)
        for colour in np.unique(colours).tolist():
            own = visible & (colours == colour)
            shape = marker or palette.marker(colour * self._has_classes, hollow=hollow)
            style = palette.highlight(colour) if highlighted else palette.colour(colour)
            chart.points(x[own], y[own], shape, style)

    def _emphasis(self) -> tuple[Mask, Mask, str]:
        """Mask the least and the most influential rows, and return a label for the latter."""
        context, none = self.context, np.zeros(len(self.rows), bool)
        positions = shown_rows(context, self.chart.rows * self.chart.columns)["train"]
        padding = 0, len(self.rows) - len(positions)
        if context.is_untrained:
            return none, none, ""
        if isinstance(predictor := context.model.predictor, HasSupportVectors):
            return none, np.pad(np.isin(positions, predictor.support().rows), padding), "support"
        if isinstance(stepper := context.run.stepper, HasSampleWeights):
            weights = stepper.row_weights()
            relative = weights[positions] / weights.mean()
            return np.pad(relative < 0.5, padding), np.pad(relative > 1.5, padding), "heavy"
        return none, none, ""
