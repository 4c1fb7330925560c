"""The ROC and precision-recall curves of each class against the rest."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation import metrics

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..captions import first_that_fits
from ..context import Trace, ViewContext
from ..traces import styled_traces
from .evaluation import evaluated_prediction, evaluated_rows, sample_note, trace_prediction

MAX_CURVES = 6
MIN_HEIGHT = 11
NARROW, WIDE = 27, 54  # from these widths, the x and the y axis have room for a long name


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


_CurveOf = Callable[[_OneAgainstRest], _Curve | None]


def roc_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the true positive rate against the false positive rate."""
    up = "true positive rate" if width >= WIDE else "recall"
    across = "false positive rate" if width >= NARROW else "FP rate"
    chart = _square(context, width, height, across, up)
    chart.line([0, 1], [0, 1], context.palette.faint, dashed=True)
    rates = [("false positive rate", "true positive rate"), ("false positive rate", "recall")]
    content = _draw(
        "ROC", _roc_curve, chart, context, width, [*rates, ("FP rate", "recall"), ("FPR", "TPR")]
    )
    return content or _undefined("ROC", context, width, height)


def precision_recall_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw precision against recall."""
    name, chart = "Precision-recall", _square(context, width, height, "recall", "precision")
    rates = [("recall", "precision"), ("rec.", "prec.")]
    content = _draw(name, _precision_recall_curve, chart, context, width, rates)
    return content or _undefined(name, context, width, height)


def _square(context: ViewContext, width: int, height: int, across: str, up: str) -> Chart:
    height = min(height, max(width // 2, MIN_HEIGHT))  # a tall pane is limited by its width
    x, y, named = Axis(0, 1, across), Axis(0, 1, up), [*_labels(context).values()]
    return context.chart(width, height, x, y, named, shape="square")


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


def _problems(rows: Data, prediction: Prediction) -> dict[int, _OneAgainstRest]:
    """Pose each class against the rest. There are none if the model gives no scores."""
    return {
        code: _OneAgainstRest(rows.y == code, prediction.values == code, scores, rows.sample_weight)
        for code in ((1,) if rows.n_classes == 2 else range(rows.n_classes))
        if (scores := metrics.class_score(prediction, code)) is not None
    }


def _own_problems(context: ViewContext) -> dict[int, _OneAgainstRest]:
    name = context.held_out
    return _problems(evaluated_rows(context, name), evaluated_prediction(context, name))


def _labels(context: ViewContext) -> dict[int, str]:
    """Return the classes whose curves are drawn, with the legend's label for their points."""
    names = context.model.target.categories
    return {1: "threshold"} if len(names) == 2 else dict(enumerate(names[:MAX_CURVES]))


def _draw(
    name: str,
    curve_of: _CurveOf,
    chart: Chart,
    context: ViewContext,
    width: int,
    rate_names: Sequence[tuple[str, str]],
) -> PaneContent | None:
    def make_curves() -> dict[int, _Curve]:
        problems = _own_problems(context).items()
        return {code: curve for code, rows in problems if (curve := curve_of(rows))}

    if not (curves := context.cached_for_step(name, make_curves)):
        return None
    palette, labels = context.palette, _labels(context)
    is_binary = len(labels) == 1
    styles = {code: palette.strong if is_binary else palette.colour(code) for code in labels}
    for code, label in labels.items():
        chart.add_legend(palette.marker(code), styles[code], label * (code in curves))
    if is_binary:
        _draw_other_runs(name, curve_of, chart, context, curves[1])
    for code in labels:
        if curve := curves.get(code):
            chart.line(*curve.points, palette.colour(code))
            chart.points(*curve.operating_point, palette.marker(code), styles[code])

    area = np.mean([curve.area for curve in curves.values()])
    title = f"{name}, {'mean area' if len(curves) > 1 else 'area'} {area:.3f}"
    captions = [f"each class against the rest, on {context.held_out} rows", "one against the rest"]
    if is_binary:
        x, y = ("undefined" if math.isnan(v) else f"{v:.3f}" for v in curves[1].operating_point)
        captions = [f"{up} {y} · {across} {x}" for across, up in rate_names]
        captions.insert(0, f"threshold {number(context.model.settings.threshold)}: {captions[0]}")
    caption = first_that_fits(context, width, *captions)
    if (n_left_out := len(context.model.target.categories) - MAX_CURVES) > 0:
        chart.add_legend("", "", f"+{n_left_out} more")
    return chart.render(title + sample_note(context, context.held_out), caption)


def _draw_other_runs(
    name: str, curve_of: _CurveOf, chart: Chart, context: ViewContext, own: _Curve
) -> None:
    """Draw the threshold's point of each earlier run, and its curve if that differs."""

    def curve_of_run(trace: Trace) -> _Curve | None:
        scored = trace_prediction(context, trace)
        return curve_of(rows) if scored and (rows := _problems(*scored).get(1)) else None

    palette, models = context.palette, [trace.model for trace in context.traces]
    curves = context.cached(
        (name, "other runs"), models, lambda: [curve_of_run(trace) for trace in context.traces]
    )
    for style, trace in styled_traces(context, list(context.traces)):
        if curve := curves[context.traces.index(trace)]:
            if not math.isclose(curve.area, own.area):
                chart.line(*curve.points, style, dashed=True)
            marker = palette.marker(2) if trace.pinned else palette.marker(1, hollow=True)
            # It stands beside this run's "threshold".
            label = trace.label.replace("before: threshold", "was").replace("threshold ", "at ")
            style = style if trace.pinned else palette.muted
            chart.points(*curve.operating_point, marker, style, label)


def _undefined(name: str, context: ViewContext, width: int, height: int) -> PaneContent:
    reason = f"the {context.held_out} rows lack a class"
    if not context.model.target.categories:
        reason = "this curve is for classes, and this run predicts a number"
    elif not _own_problems(context):
        reason = "this model gives no score to rank the rows by"
    return notice(name, f"Undefined: {reason}.", context.text_layout(width), height)
