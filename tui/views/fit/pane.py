"""The fit pane, which takes the form that suits the task and the number of drawn columns."""

from collections.abc import Callable

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin
from fitscope.solvers.core.contract import Prediction

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from ..traces import styled_traces
from .feature_slice import FeatureSlice, feature_slice_of
from .points import draw_points, draw_sets, named_classes, predicted_points
from .regions import draw_contours, draw_regions

MAX_CURVES = 8

Annotate = Callable[[Chart, ViewContext, FeatureSlice], None]
"""Adds marks to a fit, after its points and before it is rendered."""


def fit_pane(context: ViewContext, width: int, height: int, annotate: Annotate) -> PaneContent:
    """Draw the data with the model's curve, decision regions or contours."""
    slice_ = feature_slice_of(context)
    if not slice_.columns:
        return _against_actual(context, slice_, width, height, annotate)
    n_classes = slice_.data.n_classes
    if len(slice_.columns) == 1:
        draw = _probability_curves if n_classes else _curve
        return draw(context, slice_, width, height, annotate)
    across, up = slice_.axes[:2]
    chart = Chart(context.options.terminal, width, height, across, up, named_classes(slice_))
    (draw_regions if n_classes else draw_contours)(chart, context, slice_)
    draw_points(chart, context, slice_)
    annotate(chart, context, slice_)
    subject = "Decision regions" if n_classes else f"Predicted {slice_.data.target.name}"
    return chart.render(slice_.title(subject))


def _predict_along(
    chart: Chart, context: ViewContext, slice_: FeatureSlice
) -> tuple[Floats, Prediction]:
    x = np.linspace(chart.x.low, chart.x.high, 2 * chart.columns)
    return x, context.predict("curve", (slice_, len(x)), lambda: slice_.rows_at(x))


def _curve(
    context: ViewContext, slice_: FeatureSlice, width: int, height: int, annotate: Annotate
) -> PaneContent:
    """Draw a regression over one column."""
    across, up = slice_.axes
    chart = Chart(context.options.terminal, width, height, across, up)
    palette, predictor = context.palette, context.model.predictor
    x, prediction = _predict_along(chart, context, slice_)
    if isinstance(predictor, HasMargin):
        tube = prediction.values + predictor.margin() * np.array([[-1], [1]])
        for edge in tube:
            chart.line(x, edge, palette.muted, dashed=True)
    for style, trace in styled_traces(context, list(context.traces)):
        if trace.model and trace.model.preprocessor.columns == slice_.data.columns:
            chart.line(x, trace.model.predict_encoded(slice_.rows_at(x)).values, style)
    # A few points go over the curve, but many would hide it.
    crowded = len(slice_.data) > chart.columns
    if crowded:
        draw_points(chart, context, slice_)
    chart.line(x, prediction.values, palette.strong, "model")
    if not crowded:
        draw_points(chart, context, slice_)
    heights = chart.y.fraction(prediction.values)
    if not ((heights > 0).any() and (heights < 1).any()):
        above = bool((heights >= 1).all())
        note = f" {'↑' if above else '↓'} the model is off the plot "
        chart.text(chart.x.value(0.5), chart.y.value(above), note, palette.warning, align="centre")
    annotate(chart, context, slice_)
    return chart.render(slice_.title("Fit"))


def _probability_curves(
    context: ViewContext, slice_: FeatureSlice, width: int, height: int, annotate: Annotate
) -> PaneContent:
    """Draw a classifier over one column: its probabilities and its boundaries."""
    palette, names = context.palette, slice_.data.target.categories
    centre = context.predict("centre", slice_, lambda: slice_.fixed_values[None, :])
    name = f"P({names[1]})" if len(names) == 2 else "probability"
    name = "class" if centre.probabilities is None else name
    chart = Chart(
        context.options.terminal,
        width,
        height,
        slice_.axes[0],
        Axis(0, 1, name),
        named_classes(slice_),
    )
    x, prediction = _predict_along(chart, context, slice_)
    predicted = prediction.values.astype(np.int64)
    codes, levels = np.unique(predicted[::2], return_inverse=True)
    chart.shade(np.tile(levels, (chart.rows, 1)), [palette.region(code, 1) for code in codes])

    changes = np.flatnonzero(np.diff(predicted))[:MAX_CURVES]
    boundaries = [_boundary(context, slice_, x[i], x[i + 1]) for i in changes]
    for boundary in boundaries:
        chart.line([boundary, boundary], [0, 1], palette.muted, dashed=True)
    if prediction.probabilities is None:
        chart.line(x, predicted / (len(names) - 1), palette.strong)
    elif len(names) == 2:
        chart.line(x, prediction.probabilities[:, 1], palette.strong)
    else:
        for code, probabilities in enumerate(prediction.probabilities.T[:MAX_CURVES]):
            chart.line(x, probabilities, palette.colour(code))
    draw_points(chart, context, slice_)
    if len(boundaries) == 1 and not slice_.axes[0].labels:
        chart.text(x[min(changes[0] + 6, len(x) - 1)], 0.2, number(boundaries[0]), palette.strong)
    annotate(chart, context, slice_)
    return chart.render(slice_.title("Decision" if centre.probabilities is None else "Probability"))


def _boundary(context: ViewContext, slice_: FeatureSlice, low: float, high: float) -> float:
    """Find where the class changes between two values, to more digits than are shown."""
    for _ in range(2):
        x = np.linspace(low, high, 64)
        predicted = context.model.predict_encoded(slice_.rows_at(x)).values
        first = max(1, int(np.argmax(predicted != predicted[0])))
        low, high = x[first - 1], x[first]
    return low / 2 + high / 2


def _against_actual(
    context: ViewContext, slice_: FeatureSlice, width: int, height: int, annotate: Annotate
) -> PaneContent:
    """Draw a regression on many columns as predicted against actual values."""
    target, palette = slice_.axes[-1], context.palette
    x, y = (Axis(target.low, target.high, f"{w} {target.name}") for w in ("actual", "predicted"))
    chart = Chart(context.options.terminal, width, height, x, y)
    chart.line([x.low, x.high], [x.low, x.high], palette.muted, "perfect", dashed=True)
    draw_sets(chart, predicted_points(context, width * height))
    annotate(chart, context, slice_)
    return chart.render("Predicted against actual")
