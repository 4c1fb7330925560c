"""One member of an ensemble on the fit: its own prediction, and the sample that it learned from."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import (
    Ensemble,
    HasBoostingWeights,
    HasBootstrapSamples,
    Staged,
)
from fitscope.solvers.core.contract import Predictor

from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..captions import first_that_fits
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice, feature_slice_of
from ..fit.pane import fit_pane
from ..fit.points import shown_rows
from .boosting_residuals import correction_pane, has_curve
from .marking import mark_rows, pixel_design

LIGHT, HEAVY = 0.75, 1.25  # times the mean weight


def member_fit(
    context: ViewContext, ensemble: Ensemble, index: int, width: int, height: int
) -> PaneContent:
    """Draw the fit of a member in place of the ensemble's, or of a `Staged` sum up to it."""
    if isinstance(ensemble, Staged) and has_curve(context):
        draw_sum = partial(_own_fit, context, ensemble, index)
        return correction_pane(context, ensemble, index, draw_sum, width, height)
    return _own_fit(context, ensemble, index, width, height)


def _own_fit(
    context: ViewContext, ensemble: Ensemble, index: int, width: int, height: int
) -> PaneContent:
    stepper, title = context.run.stepper, f"Member {index + 1:,} alone"
    predictor, marks_rows, caption = ensemble.member(index), False, ""
    slice_ = feature_slice_of(context)
    has_lines = len(slice_.columns) == 1 or bool(slice_.data.n_classes)
    if isinstance(ensemble, Staged):
        predictor, title = ensemble.stage(index + 1), f"The sum up to member {index + 1:,}"
        annotate = partial(_mark_ensemble, ensemble.stage(index))
        caption = "dashed: the sum before it" * has_lines
    elif isinstance(stepper, HasBootstrapSamples):
        counts = context.cached("bootstrap", index, lambda: stepper.bootstrap_counts(index))
        annotate, marks_rows = partial(_mark_bootstrap, counts), True
        drawn = f"{np.count_nonzero(counts):,} of {len(counts):,}"
        wordings = f"{drawn} drawn; tiny dots were not", f"its sample: {drawn} rows"
        caption = first_that_fits(context, width, *wordings)
    elif isinstance(stepper, HasBoostingWeights):
        annotate, marks_rows = partial(_mark_weights, stepper, index), True
        is_equal = not index and context.run.problem.sample_weight is None
        caption = "all rows count the same" if is_equal else "lit rows count for more"
    else:
        annotate = partial(_mark_ensemble, context.model.predictor)
        caption = "dashed: all together" * has_lines
    # A member never changes, so its own cache keeps its predictions while the ensemble grows.
    own = replace(
        context,
        model=replace(context.model, predictor=predictor, steps=index + 1, status="converged"),
        options=replace(context.options, overlays=()),
        prepared=context.cached("training rows only", None, lambda: _training_only(context)),
        traces=(),
        result=None,
        cache=context.cached("member fit", None, dict[Any, Any]),
    )
    content = fit_pane(own, width, height, annotate, plain_rows=marks_rows)
    return retitled(content, title, caption)


def retitled(content: PaneContent, title: str, caption: str) -> PaneContent:
    """Give a fit another title, which still says if it is a slice."""
    title += "".join(content.title.partition(" (")[1:])
    charts = tuple(tuple(replace(chart, title=title) for chart in row) for row in content.charts)
    return replace(content, title=title, caption=caption, charts=charts)


def _training_only(context: ViewContext) -> PreparedExperiment:
    """Leave out the validation rows, whose dots would pass for rows that a member left out."""
    rows = context.prepared.rows
    return replace(context.prepared, rows=rows | {"validation": rows["validation"][:0]})


def _mark_bootstrap(
    counts: Floats, chart: Chart, context: ViewContext, slice_: FeatureSlice
) -> None:
    rows = shown_rows(context, chart.rows * chart.columns)["train"]
    mark_rows(chart, context, slice_, rows[counts[rows] > 0])


def _mark_weights(
    stepper: HasBoostingWeights,
    index: int,
    chart: Chart,
    context: ViewContext,
    slice_: FeatureSlice,
) -> None:
    rows = shown_rows(context, chart.rows * chart.columns)["train"]
    weights = context.cached(
        "boosting weights", (index, len(rows)), lambda: stepper.boosting_weights(index, rows)
    )
    mark_rows(chart, context, slice_, rows[weights >= LIGHT])
    mark_rows(chart, context, slice_, rows[weights >= HEAVY], highlighted=True)


def _mark_ensemble(
    other: Predictor, chart: Chart, context: ViewContext, slice_: FeatureSlice
) -> None:
    """Draw another predictor's curve or boundary, dashed."""
    if not slice_.columns:
        return
    model, style = replace(context.model, predictor=other), context.palette.warning
    prediction = model.predict_design(pixel_design(chart, context, slice_))
    values, n_classes = prediction.values, slice_.data.n_classes
    if len(slice_.columns) == 1:
        if n_classes == 2 and prediction.probabilities is not None:
            values = prediction.probabilities[:, 1]
        x = chart.grid(*chart.pixel_shape)[0]
        chart.line(x, values / max(n_classes - 1, 1), style, dashed=True)
    elif n_classes:
        fields = np.equal.outer(np.unique(values), values.reshape(chart.pixel_shape))
        chart.boundaries(fields.astype(np.float64), style, dashed=True)
