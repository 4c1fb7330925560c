"""The Fit view's chart, for the rows and the models of an attack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Data, Floats, Ints
from fitscope.solvers.training.model import Model

from ...plots.axis import Axis, spanning
from ...plots.content import PaneContent
from ...plots.marks import Shade
from ..captions import first_that_fits
from ..context import ViewContext
from ..fit.against_actual import AgainstActual
from ..fit.crowding import segments
from ..fit.feature_slice import PAD, FeatureSlice
from ..fit.pane import form_of
from ..fit.regions import Regions
from ..sampling import sample_rows

OTHER_MODEL_COLOUR, MOVE_COLOUR = 3, 6
CHANGED_DEPTH = 4
CELLS_PER_MARK = 20  # more marks would bury the boundaries
MAX_GROUPS = 14
MAX_MARKERS = 40  # more of the ordinary rows are drawn as dots


class AttackPlot:
    """A model over one or two columns, or against the actual values, with its context's rows.

    Args:
        spanned: Rows that the axes must reach, beyond those of the slice.
        named: What the legend must have room for, besides the classes.
    """

    def __init__(
        self,
        context: ViewContext,
        slice_: FeatureSlice,
        size: tuple[int, int],
        spanned: Sequence[Data],
        named: Sequence[str],
    ) -> None:
        rows = context.prepared.source.data
        axes = list(slice_.axes)
        for each in spanned:
            cells = [*(each.X[:, column] for column in slice_.columns), each.y]
            axes = [_reaching(axis, values) for axis, values in zip(axes, cells, strict=True)]
        self.slice = replace(slice_, data=rows, axes=tuple(axes))
        self.context, self.palette = context, context.palette
        self.form = form_of(context, self.slice, *size, named)
        self.chart, self.prediction = self.form.chart, self.form.predict()
        self.max_marks = max(self.chart.rows * self.chart.columns // CELLS_PER_MARK, 1)

    def draw_rows(self, label: str = "") -> None:
        """Draw the context's rows, lightly unless they are few."""
        rows, style = self.slice.data, self.context.options.points
        if style == "auto":
            style = "markers" if len(rows) <= MAX_MARKERS else "dots"
        scatter = self.form.scatter()
        if rows.n_classes:
            scatter.name_groups(style)
        elif style != "hidden":
            sample = self.palette.marker(0) if style == "markers" else self.palette.symbol("·", ".")
            self.chart.add_legend(sample, self.palette.colour(0), label)
        if style == "markers":
            self.mark(rows.take(scatter.rows), (scatter.x, scatter.y))
        elif style == "dots":
            scatter.draw(style, self.form.line_cells(self.prediction), is_plain=True)

    def draw_model(self) -> None:
        """Draw a classifier without its margins or splits, which would pass for moves."""
        form = self.form
        if isinstance(form, Regions):
            form.draw_other(self.prediction, self.palette.strong, "")
            classes = self.prediction.values.astype(np.int64).reshape(form.shape)
            self._shade(classes, np.zeros(form.shape, bool), "")
        else:
            form.draw_model(self.prediction, among_dots=True)

    def draw_both(self, label: str, other: Model, other_label: str, changed_label: str) -> None:
        """Draw the context's model and another, and shade where their classes differ."""
        form, palette = self.form, self.palette
        predicted, style = other.predict_encoded(form.rows()), palette.colour(OTHER_MODEL_COLOUR)
        if isinstance(form, AgainstActual):
            actual = form.scatter().x
            fits = (predicted, style, other_label), (self.prediction, palette.strong, label)
            for index, (each, own_style, name) in enumerate(fits):
                means = _means(actual, each.values)
                self.chart.line(*means, own_style)
                marker = palette.marker(0, hollow=not index)
                self.chart.points(*means, marker, own_style, f"{name}, mean")
            form.draw_model(self.prediction, among_dots=True)
            return
        form.draw_other(predicted, style, other_label, dashed=not style)
        form.draw_other(self.prediction, palette.strong, label)
        if self.slice.data.n_classes:
            shape = form.shape if isinstance(form, Regions) else (1, -1)
            classes = self.prediction.values.astype(np.int64).reshape(shape)
            self._shade(classes, classes != predicted.values.reshape(shape), changed_label)

    def _shade(self, classes: Ints, is_changed: np.ndarray, label: str) -> None:
        """Shade the changed area deeply. Without shades of one colour, the rest is left clear."""
        palette, codes = self.palette, range(self.slice.data.n_classes)
        has_depths = palette.terminal.colours == "truecolor"
        shades = [palette.region(code, 0) if has_depths else Shade() for code in codes]
        shades += [palette.region(code, CHANGED_DEPTH) for code in codes]
        self.chart.shade(classes + len(codes) * is_changed, shades)
        if is_changed.any():
            shade = shades[len(codes) + np.bincount(classes[is_changed]).argmax()]
            sample = 2 * shade.texture or palette.bar_sample
            self.chart.add_legend(sample, shade.background or shade.foreground, label)

    def places(self, rows: Data) -> tuple[Floats, Floats]:
        """Return where any rows lie on the chart."""
        if not self.slice.columns:
            return rows.y, self.context.model.predict_encoded(rows.X).values
        return replace(self.slice, data=rows).positions(np.arange(len(rows)))

    def some(self, rows: Ints, limit: int | None = None) -> Ints:
        """Choose as many of these rows as can be marked, up to a limit."""
        return rows[sample_rows(len(rows), min(limit or self.max_marks, self.max_marks))]

    def mark(
        self,
        rows: Data,
        places: tuple[Floats, Floats] | None = None,
        marker: str = "",
        label: str = "",
        *,
        bold: bool = False,
        highlighted: bool = False,
    ) -> None:
        """Mark rows in the colour of their class, and with its marker unless one is given."""
        if not len(rows):
            return
        palette, (x, y) = self.palette, places or self.places(rows)
        codes = rows.y.astype(np.int64) if rows.n_classes else np.full(len(rows), int(highlighted))
        for code in np.unique(codes).tolist():
            style = palette.highlight(code) if highlighted else palette.colour(code)
            style, own = f"bold {style}" if bold or highlighted else style, codes == code
            self.chart.points(x[own], y[own], marker or palette.marker(code), style.strip(), label)

    def join(self, starts: tuple[Floats, Floats], ends: tuple[Floats, Floats], label: str) -> None:
        """Draw the move from each start to its end."""
        x, y = map(segments, starts, ends)
        self.chart.line(x, y, self.palette.colour(MOVE_COLOUR), label)

    def render(self, title: str, caption: str, note: str = "") -> PaneContent:
        """Render the chart. Its title drops the note, and then the slice, if it has no room."""
        titles = [title + note, title]
        if self.slice.columns:
            titles = [*map(self.slice.title, titles), title]
        return self.chart.render(first_that_fits(self.context, self.form.width, *titles), caption)


def _means(actual: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Average both over groups of rows that have similar actual values."""
    groups = np.array_split(np.argsort(actual), int(np.clip(len(actual) // 4, 1, MAX_GROUPS)))
    x, y = (np.array([values[rows].mean() for rows in groups]) for values in (actual, predicted))
    return x, y


def _reaching(axis: Axis, values: Floats) -> Axis:
    """Lengthen an axis, if any of the values lie beyond it."""
    fractions = axis.fraction(values)
    if axis.labels or not ((fractions < 0) | (fractions > 1)).any():
        return axis
    return spanning(axis.name, [axis.low, axis.high], values, pad=PAD, dates=axis.dates)
