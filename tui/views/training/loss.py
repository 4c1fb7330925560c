"""The loss pane: the loss at each step, beside that of other runs."""

from dataclasses import replace

import numpy as np

from fitscope.presets.result import Result
from fitscope.solvers.common.data import Data
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation.metrics import baseline_prediction, loss
from fitscope.solvers.training.history import History
from fitscope.solvers.training.streamed_history import finest, step_reached

from ...plots.content import PaneContent
from ..captions import capitalised, first_that_fits
from ..context import Trace, ViewContext
from ..metrics.evaluation import as_fitted
from ..named_bars import Bar, bar_chart
from ..traces import comparable_traces, mixes_updates, styled_traces
from .loss_axes import Curve, LossAxes, choose_axes, with_step_zero


def loss_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the training and validation loss, or the solver's objective."""
    if not context.run.settings.steps.iterative and not context.options.show_objective:
        return _bars(context, width, height)
    return curves_by_step(context, width, height, objective=context.options.show_objective)


def curves_by_step(
    context: ViewContext, width: int, height: int, *, objective: bool
) -> PaneContent:
    """Draw the losses, or the solver's objective, against the step."""
    history, palette, steps = context.run.history, context.palette, context.run.settings.steps
    name = steps.objective if objective else history.loss_name
    traces, own = comparable_traces(context), _curves(history, objective)
    axes = _axes(context, traces, name, objective)
    named = [*own, *(_label(trace, steps.noun) for trace in traces if trace.pinned)]
    chart = context.chart(width, height, axes.x, axes.y, named)
    chart.x = with_step_zero(chart.x, chart.columns)
    left = chart.x.value(0) if chart.x.log else 0

    for index, label in enumerate(own):
        chart.add_legend(palette.line_sample(dashed=index > 0), palette.colour(index), label)
    for style, trace in styled_traces(context, traces):
        for index, (x, y) in enumerate(_curves(trace.history, objective).values()):
            label = "" if index else _label(trace, steps.noun)
            chart.line(np.maximum(x, left), y, style, label, dashed=index > 0)
    for index, (x, y) in enumerate(own.values()):
        chart.line(np.maximum(x, left), y, palette.colour(index), dashed=index > 0)
        if len(x) == 1:
            chart.points(left, y, palette.marker(0, hollow=index > 0), palette.colour(index))
    best = None
    if (step := context.run.best_step) is not None and "validation" in own:
        best = step, float(np.interp(step, *own["validation"]))
        chart.points(max(step, left), best[1], palette.symbol("★", "*"), palette.strong, "best")

    sampled = " on a sample" * (history.sampled and not objective)
    title = ", ".join(filter(None, (capitalised(name) + sampled, axes.note)))
    losses = {name if objective else label: float(y[-1]) for label, (_, y) in own.items()}
    return chart.render(title, _caption(context, width, losses, best))


def _axes(context: ViewContext, traces: list[Trace], name: str, objective: bool) -> LossAxes:
    """Choose from all that is known of the run, so that the axes keep still while it plays."""
    whole, log_loss = context.whole_history, context.options.log_loss
    pinned = [trace.history for trace in traces if trace.pinned]

    def choose() -> LossAxes:
        own = list(_curves(whole, objective).values())
        others = [curve for history in pinned for curve in _curves(history, objective).values()]
        return choose_axes(own, others, context.run.settings.steps.noun, name, log_loss=log_loss)

    last = step_reached(whole)
    ends = [(id(history), history.steps[-1]) for history in pinned]
    return context.cached(("loss axes", objective), (last, ends, log_loss), choose)


def _caption(
    context: ViewContext, width: int, losses: dict[str, float], best: tuple[int, float] | None
) -> str:
    def figures(digits: int) -> str:
        return " · ".join(f"{label} {number(value, digits)}" for label, value in losses.items())

    now = [figures(4), figures(3), figures(3).replace("validation", "valid.")]
    now.append(" / ".join(number(value, 3) for value in losses.values()))
    if best is None:
        return first_that_fits(context, width, *now)
    lowest = f"best {number(best[1])} at {context.run.settings.steps.noun} {best[0]:,}"
    both = [f"{text} · {lowest}" for text in now[:3]]
    return first_that_fits(context, width, *both, lowest, f"best at {best[0]:,}")


def _label(trace: Trace, noun: str) -> str:
    """Name another run, with its own kind of step if the axis would misstate it."""
    own_noun = trace.noun or noun
    is_unclear = mixes_updates({noun, own_noun}) and own_noun not in trace.label
    return f"{trace.label}, by {own_noun}" if is_unclear else trace.label


def _curves(history: History, objective: bool) -> dict[str, Curve]:
    recorded, history = finest(history)
    curves = {"train": history.train, "validation": history.validation}
    steps = np.array(recorded, np.float64)
    return {
        label: (steps, np.array(values, np.float64))
        for label, values in ({"objective": history.objective} if objective else curves).items()
        if values
    }


def _bars(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the losses of a closed form, which has no curve, as bars beside the baseline's."""
    history, palette = context.run.history, context.palette
    losses = {name: float(y[-1]) for name, (_, y) in _curves(history, False).items()}
    if result := context.result:
        losses = context.cached_for_step("losses", lambda: {s: _loss(result, s) for s in losses})
    bars = [Bar(name, value, palette.colour(i)) for i, (name, value) in enumerate(losses.items())]
    baseline = context.cached("baseline loss", None, lambda: _baseline_loss(context))
    bars.append(Bar("baseline", baseline, palette.faint))
    for style, trace in styled_traces(context, comparable_traces(context)):
        last = (trace.history.validation or trace.history.train)[-1]
        bars.append(Bar(trace.label, last, style))
    is_sampled = context.is_hurried if context.result else history.sampled
    title = capitalised(history.loss_name) + " on a sample" * is_sampled
    chart = bar_chart(context, width, height, history.loss_name, bars)
    return chart.render(title, _caption(context, width, losses, None))


def _loss(result: Result, name: str) -> float:
    rows = result.prepared.sets[name]
    return _fitted_loss(result.run.history.loss_name, rows, result.predictions[name])


def _baseline_loss(context: ViewContext) -> float:
    rows = context.prepared.sets[context.held_out]
    prediction = baseline_prediction(context.prepared.train, len(rows))
    return _fitted_loss(context.run.history.loss_name, rows, prediction)


def _fitted_loss(name: str, rows: Data, prediction: Prediction) -> float:
    """The loss on the scale that the solver fits, as the history has it."""
    actual, predicted = as_fitted(rows, prediction)
    return loss(name, actual, replace(prediction, values=predicted), rows.sample_weight)
