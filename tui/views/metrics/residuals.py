"""The residuals of a regression, against its predictions."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import metric_name

from ...plots.axis import Axis, spanning
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..captions import first_that_fits
from ..context import ViewContext
from ..sampling import sample_rows
from .evaluation import as_fitted, evaluated_prediction, evaluated_rows, sample_note, scores_by_set
from .limits import steady_limit

CELLS_PER_MARKER = 8  # more markers would hide each other
MAX_POINTS = 2000


def residuals_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the residuals of the training and validation rows, on the scale that is fitted."""
    if context.model.target.categories:
        text = "Residuals are for regression, and this run predicts classes."
        return notice("Residuals", text, context.text_layout(width), height)
    palette = context.palette
    sets = {name: _points(context, name) for name in dict.fromkeys(("train", context.held_out))}
    predicted, residuals = np.hstack([*sets.values()])
    least = steady_limit(np.abs(residuals)) / 4
    y = spanning("residual", [-steady_limit(-residuals, least), steady_limit(residuals, least)])
    chart = context.chart(width, height, _predicted_axis(context, predicted), y, [*sets])
    chart.line([chart.x.low, chart.x.high], 0, palette.faint, ruled=True)
    room = chart.rows * chart.columns // CELLS_PER_MARKER
    for index, (name, points) in enumerate(sets.items()):
        marker = palette.marker(0, hollow=index > 0)
        if index and len(points[0]) > room:  # these keep their marker, which tells the sets apart
            points, name = points[:, sample_rows(len(points[0]), room)], f"{room} of {name}"
        elif not index and len(predicted) > 3 * room:
            marker = ""
        chart.points(points[0], points[1], marker, palette.colour(index), name)

    scores = scores_by_set(context)
    metric, log = ("log_rmse", "log ") if context.model.target.fit_log else ("rmse", "")
    error, held_out = metric_name(metric), context.held_out
    errors = " · ".join(f"{name} {number(scores[name][metric], 3)}" for name in sets)
    captions = f"{error}: {errors}", f"{held_out} {error} {number(scores[held_out][metric], 3)}"
    note = sample_note(context, *sets)
    titles = f"Residuals{note}: {log}actual − {log}predicted", f"{log}residuals{note}".capitalize()
    return chart.render(*(first_that_fits(context, width, *t) for t in (titles, captions)))


def _points(context: ViewContext, name: str) -> Floats:
    actual, predicted = as_fitted(
        evaluated_rows(context, name), evaluated_prediction(context, name)
    )
    rows = sample_rows(len(actual), MAX_POINTS)
    return np.array([predicted[rows], actual[rows] - predicted[rows]])


def _predicted_axis(context: ViewContext, predicted: Floats) -> Axis:
    """Span the predictions in eighths of the target's range, so that the axis seldom moves."""
    train = context.prepared.train
    span, target = spanning("", predicted), spanning("", train.target.to_fitted(train.y))
    unit = (target.high - target.low) / 8
    limits = np.floor(span.low / unit - 0.05) * unit, np.ceil(span.high / unit + 0.05) * unit
    return spanning("log " * train.target.fit_log + "predicted", limits, predicted)
