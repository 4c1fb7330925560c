"""What is drawn beside the model: other runs, earlier steps, the truth, residuals and contours."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.linear.inference.validity import NoInferenceError
from fitscope.solvers.training.model import Model

from ..inference import inference_of
from ..traces import styled_traces
from .band import draw_band
from .crowding import cells_at, segments
from .curves import Curve, OverOneColumn
from .form import Form
from .history import earlier_steps, model_at, why_no_history
from .regions import Regions
from .scatter import Scatter

HISTORY_COLOUR, TRUTH_COLOUR = 6, 3
STRENGTHS = 0.5, 0.75, 1.0  # of the earlier steps' colour, from the first to the last
MAX_NUMBERED_STEPS = 4


def draw_traces(form: Form) -> None:
    """Draw the previous and the pinned runs. While a question is open, only the pinned."""
    context, palette = form.context, form.context.palette
    traces = [trace for trace in context.traces if trace.pinned or not context.is_untrained]
    for style, trace in styled_traces(context, traces):
        if trace.model and (prediction := _predict(form, trace.model, context.traces.index(trace))):
            style = style if trace.pinned else palette.muted
            # Among regions, dashes mean a margin. Without a colour, nothing else tells runs apart.
            dashed = not style or not (trace.pinned or isinstance(form, Regions))
            form.draw_other(prediction, style, trace.label, dashed=dashed)


def draw_overlays(form: Form, scatter: Scatter, prediction: Prediction | None) -> list[str]:
    """Draw the chosen overlays, and return a note for each that does not apply."""
    notes = []
    for name in dict.fromkeys(form.context.options.overlays):
        if prediction is None and name != "truth":
            continue
        if reason := _obstacle(form, name, prediction):
            notes.append(f"no {name}: {reason}")
        elif name == "truth":
            _draw_truth(form)
        elif name == "history":
            _draw_history(form)
        elif name == "band" and isinstance(form, OverOneColumn):
            draw_band(form)
        elif name == "residuals":
            _draw_residuals(form, scatter)
        elif isinstance(form, Regions) and prediction and prediction.probabilities is not None:
            form.draw_probabilities(prediction.probabilities)
    return notes


def _obstacle(form: Form, name: str, prediction: Prediction | None) -> str:
    """Return the reason that an overlay cannot be drawn, or "" if it can."""
    context, has_classes = form.context, bool(form.slice.data.n_classes)
    if name == "truth" and context.prepared.source.truth is None:
        return "it is not known"
    if name == "probabilities" and prediction and prediction.probabilities is None:
        return "the model gives none"
    if name not in form.overlays:
        return "this is a classifier" if has_classes and name != "band" else "it needs one feature"
    if name == "band" and isinstance(reason := inference_of(context), NoInferenceError):
        return reason.cause
    return why_no_history(context) if name == "history" else ""


def _predict(form: Form, model: Model, name: object) -> Prediction | None:
    """Predict the form's rows with another model, if these rows have all of its columns."""
    data, needed = form.slice.data, model.preprocessor.columns

    def predict() -> Prediction | None:
        places = {column: index for index, column in enumerate(data.columns)}
        # A run with a log target predicts in the same units as one without.
        is_same_target = replace(model.target, fit_log=data.target.fit_log) == data.target
        if not is_same_target or not all(column in places for column in needed):
            return None
        return model.predict_encoded(form.rows()[:, [places[column] for column in needed]])

    return form.context.cached(("other model", name), (model, form.key), predict)


def _draw_truth(form: Form) -> None:
    context = form.context
    truth = context.prepared.source.truth
    assert truth is not None
    values = context.cached("truth", form.key, lambda: truth(form.rows()))
    form.draw_other(Prediction(values), context.palette.colour(TRUTH_COLOUR), "truth", dashed=True)


def _draw_history(form: Form) -> None:
    """Draw the fan of earlier fits, which grow stronger from the start to the latest."""
    context, chart, palette = form.context, form.chart, form.context.palette
    is_curve = isinstance(form, Curve)
    steps = earlier_steps(context, 4 if is_curve and context.run.history.positions else 2)
    fade, ends = partial(palette.faded, HISTORY_COLOUR), {}
    for index, step in enumerate(steps):
        if prediction := _predict(form, model_at(context, step), ("step", step)):
            style = fade(STRENGTHS[index * len(STRENGTHS) // len(steps)]) if step else palette.muted
            form.draw_other(prediction, style, "", dashed=not step)
            ends[step] = prediction.values
    if steps:
        chart.add_legend(palette.line_sample(dashed=True), palette.muted, "start")
    if len(steps) > 1:
        chart.add_legend(
            palette.line_sample(), fade(1), f"earlier {context.run.settings.steps.noun}s"
        )
    if isinstance(form, Curve):
        _number_steps(form, {step: ends[step] for step in list(ends)[: MAX_NUMBERED_STEPS + 1]})


def _number_steps(form: Curve, curves: dict[int, np.ndarray]) -> None:
    """Write each step's number where its curve leaves the plot, unless another is there."""
    chart, taken = form.chart, list[tuple[int, int]]()
    for step, values in curves.items():
        rows, columns, inside = cells_at(chart, form.x, values)
        if inside.any():
            last = int(np.flatnonzero(inside)[-1])
            if not any(rows[last] == row and abs(columns[last] - at) < 6 for row, at in taken):
                taken.append((int(rows[last]), int(columns[last])))
                style = chart.palette.colour(HISTORY_COLOUR) if step else chart.palette.muted
                chart.text(form.x[last], values[last], str(step or "start"), style, align="right")


def _draw_residuals(form: Form, scatter: Scatter) -> None:
    """Join each training row to the curve; or, against the actual values, to the diagonal."""
    context, train = form.context, ~scatter.held_out
    x, y = scatter.x[train], scatter.y[train]
    ends = x
    if form.slice.columns:
        ends = context.predict("residuals", form.key, lambda: form.slice.rows_at(x)).values
    style = context.palette.faded(0, 0.8)
    form.chart.line(segments(x, x), segments(y, ends), style, "residuals")
