"""The loss, step by step, beside that of other runs."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import baseline_prediction, loss
from fitscope.solvers.training.history import History

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row
from ...plots.text_layout import BLANK
from ..context import Trace, ViewContext

CEILING = 4  # times the first loss: a run that climbs past it leaves by the top
FIRST_PIN_COLOUR = 2


def losses(scene: ViewContext, width: int, height: int) -> PaneContent:
    history, options, palette = scene.run.history, scene.options, scene.palette
    steps = scene.run.settings.steps
    if not steps.iterative and not options.show_objective:
        return _bars(scene, width, height)
    traces = comparable(scene)
    known = [scene.whole_history, *(trace.history for trace in traces)]
    reach = max(h.steps[-1] for h in (known[0], *(t.history for t in traces if t.pinned)))
    name = steps.objective if options.show_objective else history.loss_name
    x = Axis(0, max(reach, 1), steps.noun, whole=True)
    own = _curves(history, options.show_objective)
    named = [*own, *(trace.label for trace in traces if trace.pinned)]
    chart = Chart(options.terminal, width, height, x, _y_axis(scene, name, known), named)

    for index, label in enumerate(own):
        chart.key(palette.line_sample(dashed=index > 0), palette.colour(index), label)
    for style, trace in styled(scene, traces):
        for index, values in enumerate(_curves(trace.history, options.show_objective).values()):
            label = "" if index else trace.label
            chart.line(trace.history.steps, values, style, label, dashed=index > 0)
    for index, values in enumerate(own.values()):
        chart.line(history.steps, values, palette.colour(index), dashed=index > 0)
    if (best := scene.run.best_step) is not None and "validation" in own:
        lowest = np.interp(best, history.steps, own["validation"])
        chart.points(best, lowest, palette.symbol("★", "*"), palette.strong, f"best: {best:,}")
    sampled = " on a sample" * (history.sampled and not options.show_objective)
    return chart.picture(_title(name) + sampled + ", log scale" * chart.y.log)


def comparable(scene: ViewContext) -> list[Trace]:
    name = scene.run.history.loss_name
    return [trace for trace in scene.traces if trace.history.loss_name == name]


def styled(scene: ViewContext, traces: list[Trace]) -> list[tuple[str, Trace]]:
    """A pinned run has the same colour on every plot."""
    pinned, palette = [trace for trace in scene.traces if trace.pinned], scene.palette
    return [
        (palette.colour(FIRST_PIN_COLOUR + pinned.index(t)) if t.pinned else palette.faint, t)
        for t in sorted(traces, key=lambda trace: trace.pinned)
    ]


def _title(name: str) -> str:
    return name[:1].upper() + name[1:]


def _curves(history: History, objective: bool) -> dict[str, list[float]]:
    if objective:
        return {"objective": history.objective}
    curves = {"train": history.train, "validation": history.validation}
    return {label: values for label, values in curves.items() if values}


def _y_axis(scene: ViewContext, name: str, histories: list[History]) -> Axis:
    options = scene.options
    curves = [c for history in histories for c in _curves(history, options.show_objective).values()]
    log = options.log_loss and not any(value < 0 for curve in curves for value in curve)
    if log:
        return spanning(name, *curves, log=True)
    axis = spanning(name, *curves, [0])
    ceiling = CEILING * max(curve[0] for curve in curves)
    return replace(axis, high=ceiling) if axis.low < ceiling < axis.high and ceiling > 0 else axis


def _bars(scene: ViewContext, width: int, height: int) -> PaneContent:
    """A closed form has no curve, so its loss is set beside the others'."""
    history, page, palette = scene.run.history, scene.page(width), scene.palette
    sets, held_out = scene.prepared.sets, scene.held_out
    bars = [
        (label, values[-1], palette.colour(index))
        for index, (label, values) in enumerate(_curves(history, False).items())
    ]
    baseline = baseline_prediction(sets["train"], len(sets[held_out]))
    bars.append(("baseline", loss(history.loss_name, sets[held_out].y, baseline), palette.faint))
    for style, trace in styled(scene, comparable(scene)):
        bars.append((trace.label, (trace.history.validation or trace.history.train)[-1], style))

    longest = spanning("", [0, *(value for _, value, _ in bars)]).high
    rows: list[Row] = []
    for label, value, style in bars:
        figure = number(value)
        rows.append(((page.truncate(label, width - 12), palette.muted), (f"  {figure}", "")))
        rows.append(((page.bar(value / longest, width), style),))
        rows += [BLANK] * (3 * len(bars) <= height)
    return PaneContent(_title(history.loss_name), tuple(rows[:height]))
