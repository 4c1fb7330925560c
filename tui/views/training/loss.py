"""The loss pane: the loss at each step, beside that of other runs."""

from dataclasses import replace

import numpy as np

from fitscope.presets.result import Result
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import baseline_prediction, loss
from fitscope.solvers.training.history import History

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.text_layout import BLANK
from ..context import Trace, ViewContext
from ..traces import comparable_traces, mixes_updates, styled_traces

MAX_LOSS_RATIO = 4  # times the first loss: a run that climbs past it goes off the top of the plot


def loss_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the training and validation loss, or the solver's objective."""
    history, options, palette = context.run.history, context.options, context.palette
    steps = context.run.settings.steps
    if not steps.iterative and not options.show_objective:
        return _bars(context, width, height)
    traces = comparable_traces(context)
    histories = [context.whole_history, *(trace.history for trace in traces)]
    last_step = max(h.steps[-1] for h in (histories[0], *(t.history for t in traces if t.pinned)))
    name = steps.objective if options.show_objective else history.loss_name
    x = Axis(0, max(last_step, 1), steps.noun, whole=True)
    own = _curves(history, options.show_objective)
    named = [*own, *(_label(trace, steps.noun) for trace in traces if trace.pinned)]
    chart = Chart(options.terminal, width, height, x, _y_axis(context, name, histories), named)

    for index, label in enumerate(own):
        chart.add_legend(palette.line_sample(dashed=index > 0), palette.colour(index), label)
    for style, trace in styled_traces(context, traces):
        for index, values in enumerate(_curves(trace.history, options.show_objective).values()):
            label = "" if index else _label(trace, steps.noun)
            chart.line(trace.history.steps, values, style, label, dashed=index > 0)
    for index, values in enumerate(own.values()):
        chart.line(history.steps, values, palette.colour(index), dashed=index > 0)
    if (best := context.run.best_step) is not None and "validation" in own:
        lowest = np.interp(best, history.steps, own["validation"])
        chart.points(best, lowest, palette.symbol("★", "*"), palette.strong, f"best: {best:,}")
    sampled = " on a sample" * (history.sampled and not options.show_objective)
    return chart.render(_title(name) + sampled + ", log scale" * chart.y.log)


def _label(trace: Trace, noun: str) -> str:
    """Name another run, with its own kind of step if the axis would misstate it."""
    own_noun = trace.noun or noun
    is_unclear = mixes_updates({noun, own_noun}) and own_noun not in trace.label
    return f"{trace.label}, by {own_noun}" if is_unclear else trace.label


def _title(name: str) -> str:
    return name[:1].upper() + name[1:]


def _curves(history: History, objective: bool) -> dict[str, list[float]]:
    if objective:
        return {"objective": history.objective}
    curves = {"train": history.train, "validation": history.validation}
    return {label: values for label, values in curves.items() if values}


def _y_axis(context: ViewContext, name: str, histories: list[History]) -> Axis:
    options = context.options
    curves = [c for history in histories for c in _curves(history, options.show_objective).values()]
    log = options.log_loss and not any(value < 0 for curve in curves for value in curve)
    if log:
        return spanning(name, *curves, log=True)
    axis = spanning(name, *curves, [0])
    ceiling = MAX_LOSS_RATIO * max(curve[0] for curve in curves)
    return replace(axis, high=ceiling) if axis.low < ceiling < axis.high and ceiling > 0 else axis


def _bars(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the losses of a closed form, which has no curve, as bars beside the baseline's."""
    history, layout, palette = context.run.history, context.text_layout(width), context.palette
    losses = {name: values[-1] for name, values in _curves(history, False).items()}
    if result := context.result:
        losses = context.cached_for_step("losses", lambda: {s: _loss(result, s) for s in losses})
    bars = [(name, value, palette.colour(i)) for i, (name, value) in enumerate(losses.items())]
    baseline = context.cached("baseline loss", None, lambda: _baseline_loss(context))
    bars.append(("baseline", baseline, palette.faint))
    for style, trace in styled_traces(context, comparable_traces(context)):
        bars.append((trace.label, (trace.history.validation or trace.history.train)[-1], style))

    longest = spanning("", [0, *(value for _, value, _ in bars)]).high
    rows: list[Row] = []
    for label, value, style in bars:
        value_text = number(value)
        rows.append(((layout.truncate(label, width - 12), palette.muted), (f"  {value_text}", "")))
        rows.append(((layout.bar(value / longest, width), style),))
        rows += [BLANK] * (3 * len(bars) <= height)
    is_sampled = context.is_hurried if context.result else history.sampled
    title = _title(history.loss_name) + (" on a sample" if is_sampled else "")
    return PaneContent(title, tuple(rows[:height]))


def _loss(result: Result, name: str) -> float:
    rows = result.prepared.sets[name]
    return loss(result.run.history.loss_name, rows.y, result.predictions[name], rows.sample_weight)


def _baseline_loss(context: ViewContext) -> float:
    rows = context.prepared.sets[context.held_out]
    prediction = baseline_prediction(context.prepared.train, len(rows))
    return loss(context.run.history.loss_name, rows.y, prediction, rows.sample_weight)
