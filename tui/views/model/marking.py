"""What the marks on the fit have in common: rows as points, and the rows under its pixels."""

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from ...plots.chart import Chart
from ...plots.content import Span
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from ..formatting import class_label
from ..sampling import sample_rows

MAX_MARKED_ROWS = 600


def marked_class(context: ViewContext, code: int) -> Span:
    """Return a class's marker and name, in its colour."""
    palette = context.palette
    return f"{palette.marker(code)} {class_label(code, context.model.target)}", palette.colour(code)


def marked_rows(context: ViewContext) -> Ints:
    """Choose the training rows that can be marked, as positions in that set."""
    n_rows = len(context.prepared.rows["train"])
    return context.cached("marked rows", None, lambda: sample_rows(n_rows, MAX_MARKED_ROWS))


def positions(context: ViewContext, slice_: FeatureSlice, rows: Ints) -> tuple[Floats, Floats]:
    """Return where training rows lie on the fit."""
    if slice_.columns:
        return slice_.positions(context.prepared.rows["train"][rows])
    train = context.prepared.train
    return train.y[rows], context.model.predict_encoded(train.X[rows]).values


def mark_rows(
    chart: Chart,
    context: ViewContext,
    slice_: FeatureSlice,
    rows: Ints,
    *,
    highlighted: bool = False,
    label: str = "",
) -> None:
    """Draw training rows with their classes' markers and colours."""
    palette, train = context.palette, context.prepared.train
    style_of = palette.highlight if highlighted else palette.colour
    chart.add_legend(palette.marker(0), style_of(0), label)
    if not len(rows):
        return
    x, y = positions(context, slice_, rows)
    codes = train.y[rows].astype(np.int64) if train.n_classes else np.zeros(len(rows), np.int64)
    visible = chart.majority(x, y, codes)
    for code in np.unique(codes).tolist():
        own = visible & (codes == code)
        chart.points(x[own], y[own], palette.marker(code), style_of(code))


def pixel_design(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> Floats:
    """Return the design of the slice under each pixel, top row first, or along its one axis."""

    def make() -> Floats:
        x, y = chart.grid(*chart.pixel_shape)
        values = [x] if len(slice_.columns) == 1 else [v.ravel() for v in np.meshgrid(x, y)]
        return context.model.preprocessor.design(slice_.rows_at(*values))

    return context.cached("pixel design", (slice_, chart.x, chart.y, chart.pixel_shape), make)
