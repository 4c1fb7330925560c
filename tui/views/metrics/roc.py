"""The ROC and precision-recall curves of each class against the rest."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats
from fitscope.solvers.evaluation import metrics

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from .evaluation import evaluated_prediction, evaluated_rows, sample_note

MAX_CURVES = 6


@dataclass(frozen=True, eq=False)
class _OneAgainstRest:
    """The held-out rows as a two-class problem."""

    positive: NDArray[np.bool_]
    predicted_positive: NDArray[np.bool_]
    scores: Floats
    weights: Floats | None

    def rate(self, event: NDArray[np.bool_], given: NDArray[np.bool_]) -> float:
        """Return the weighted fraction of the `given` rows in which the event occurs."""
        weights = None if self.weights is None else self.weights[given]
        return float(np.average(event[given], weights=weights)) if given.any() else math.nan


@dataclass(frozen=True, eq=False)
class _Curve:
    points: tuple[Floats, Floats]
    operating_point: tuple[float, float]
    """Where the model's own threshold lies on the curve."""
    area: float


def roc_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw recall against the false positive rate."""
    axes = Axis(0, 1, "false positive rate"), Axis(0, 1, "recall")
    chart = Chart(context.options.terminal, width, height, *axes, [*_labels(context).values()])
    chart.line([0, 1], [0, 1], context.palette.faint, dashed=True)
    return _draw("ROC", _roc_curve, chart, context) or _undefined("ROC", context, width, height)


def precision_recall_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw precision against recall."""
    name, axes = "Precision-recall", (Axis(0, 1, "recall"), Axis(0, 1, "precision"))
    chart = Chart(context.options.terminal, width, height, *axes, [*_labels(context).values()])
    content = _draw(name, _precision_recall_curve, chart, context)
    return content or _undefined(name, context, width, height)


def _roc_curve(rows: _OneAgainstRest) -> _Curve | None:
    if not (points := metrics.roc_curve(rows.positive, rows.scores, rows.weights)):
        return None
    fpr = rows.rate(rows.predicted_positive, ~rows.positive)
    recall = rows.rate(rows.predicted_positive, rows.positive)
    area = metrics.roc_auc(rows.positive, rows.scores, rows.weights)
    return _Curve(points, (fpr, recall), area or 0.0)


def _precision_recall_curve(rows: _OneAgainstRest) -> _Curve | None:
    if not (points := metrics.precision_recall_curve(rows.positive, rows.scores, rows.weights)):
        return None
    recall = rows.rate(rows.predicted_positive, rows.positive)
    precision = rows.rate(rows.positive, rows.predicted_positive)
    area = metrics.average_precision(rows.positive, rows.scores, rows.weights)
    return _Curve(points, (recall, precision), area or 0.0)


def _problems(context: ViewContext) -> dict[int, _OneAgainstRest]:
    """Pose each class against the rest. There are none if the model gives no scores."""
    rows = evaluated_rows(context, context.held_out)
    prediction = evaluated_prediction(context, context.held_out)
    return {
        code: _OneAgainstRest(rows.y == code, prediction.values == code, scores, rows.sample_weight)
        for code in ((1,) if rows.n_classes == 2 else range(rows.n_classes))
        if (scores := metrics.class_score(prediction, code)) is not None
    }


def _labels(context: ViewContext) -> dict[int, str]:
    """Return the classes whose curves are drawn, with the legend's label for their points."""
    names = context.model.target.categories
    return {1: "threshold"} if len(names) == 2 else dict(enumerate(names[:MAX_CURVES]))


def _draw(
    name: str,
    curve_of: Callable[[_OneAgainstRest], _Curve | None],
    chart: Chart,
    context: ViewContext,
) -> PaneContent | None:
    def make_curves() -> dict[int, _Curve]:
        problems = _problems(context).items()
        return {code: curve for code, rows in problems if (curve := curve_of(rows))}

    if not (curves := context.cached_for_step(name, make_curves)):
        return None
    palette, labels = context.palette, _labels(context)
    for code, label in labels.items():
        if curve := curves.get(code):
            chart.line(*curve.points, palette.colour(code))
            style = palette.strong if len(labels) == 1 else palette.colour(code)
            chart.points(*curve.operating_point, palette.marker(code), style, label)
    area = np.mean([curve.area for curve in curves.values()])
    title = f"{name}, {'mean area' if len(curves) > 1 else 'area'} {area:.3f}"
    return chart.render(title + sample_note(context, context.held_out))


def _undefined(name: str, context: ViewContext, width: int, height: int) -> PaneContent:
    reason = f"the {context.held_out} rows lack a class"
    if not _problems(context):
        reason = "this model gives no score to rank the rows by"
    return notice(name, f"Undefined: {reason}.", context.text_layout(width), height)
