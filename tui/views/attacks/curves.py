"""An attack's score against its strength: ε, the poisoned fraction or the number of queries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitscope.solvers.attacks.result import AttackResult
from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import count, number, percent
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from ..study.axes import highest, lowest, values_of
from ..study.marks import draw_series, mark_failures
from .captions import Score, cost_note, figure, fitting, quoted, with_cost
from .series import Series, row_at

MIN_LOG_RATIO = 30  # of the largest value to the smallest
MIN_SCORE_RANGE = 0.1
POISONED = "% of rows poisoned"


@dataclass(frozen=True)
class Curves:
    """The curves of one chart. Each method draws the chart of one kind of attack."""

    result: AttackResult
    series: Sequence[Series]
    layout: TextLayout
    height: int

    def evasion(self) -> PaneContent:
        attacked = [each for each in self.series if each.scale.norm]
        norms = {each.scale.norm for each in attacked}
        in_sd = bool(attacked) and all(each.scale.units == "sd" for each in attacked)
        shown = f"ε = {number(self.result.shown)}" + " sd" * in_sd
        is_mixed = len({each.is_exact for each in attacked}) > 1
        bounds = [_exactness(each) * (is_mixed and each in attacked) for each in self.series]
        x = spanning("ε" + " in sd" * in_sd, [0], *(each.x for each in self.series))
        chart = self._chart(x, Axis(0, 1, "accuracy"), shown, notes=bounds)

        title = "Accuracy against ε" + "".join(f" in {norm}" for norm in norms) * (len(norms) == 1)
        if attacked and not is_mixed:
            title += f": {_exactness(attacked[0])}"
        clean = [float(each.y[0]) if each in attacked else None for each in self.series]
        return chart.render(title, self._caption(shown, "no attack", clean))

    def poisoning(self) -> PaneContent:
        metric = self.result.metric
        clean, scores = self._column(f"clean.{metric}"), [each.y for each in self.series]
        values = np.concatenate([*scores, np.array(clean, dtype=np.float64)])
        log = metric in LOWER_IS_BETTER and 0 < MIN_LOG_RATIO * lowest(values) < highest(values)
        if metric not in LOWER_IS_BETTER:  # or a change of one row would fill the plot
            values = np.append(values, highest(values) - MIN_SCORE_RANGE)
        y = spanning(metric_name(metric), values, log=log, pad=0.05)
        shown = f"{percent(self.result.shown)} poisoned"
        chart = self._chart(self._percent_axis(), y, shown, 100, more=["no poison"])
        for index, score in enumerate(clean):
            if score is not None:
                style = chart.palette.colour(index) if clean[1:] else chart.palette.muted
                chart.line(chart.x.value(np.arange(2)), score, style, dashed=True, behind=True)
        chart.add_legend(chart.palette.line_sample(dashed=True), chart.palette.muted, "no poison")
        title = f"Held-out {metric_name(metric)} under poisoning"
        caption = self._caption(shown, "no poison", clean, metric in LOWER_IS_BETTER)
        return chart.render(title + ", log scale" * log, caption)

    def backdoor(self) -> PaneContent:
        shown, is_one = f"{percent(self.result.shown)} poisoned", len(self.series) == 1
        names = ("the trigger's success", "clean accuracy")
        y = Axis(0, 1, "" if is_one else "success")
        chart = self._chart(self._percent_axis(), y, shown, 100, names[0], more=names[1:])
        for index, each in enumerate(self.series):
            x, accuracy = (values_of(each.rows, key) for key in (self.result.key, "accuracy"))
            order, style = np.argsort(x), chart.palette.colour(index + is_one)
            chart.line(100 * x[order], accuracy[order], style, dashed=True)
            is_clear = np.abs(accuracy - values_of(each.rows, "success")) > 1 / chart.rows
            hollow = chart.palette.marker(index, hollow=True)
            chart.points(100 * x[is_clear], accuracy[is_clear], hollow, style)
        style = chart.palette.colour(1) if is_one else chart.palette.muted
        chart.add_legend(chart.palette.marker(0, hollow=True), style, names[1])
        accuracies = self._column("accuracy")
        clean = f"no poison {figure(self._column('clean_accuracy')[0])}" * is_one
        caption = self._caption(f"{percent(self.result.shown)}: success", "accuracy", accuracies)
        title = "The trigger's success, and clean accuracy"
        return chart.render(title, fitting(self.layout, caption, clean))

    def extraction(self) -> PaneContent:
        counts = self._strengths()
        log = bool(counts.max() > MIN_LOG_RATIO * counts.min())
        x = spanning("queries" + ", log scale" * log, counts, [0], log=log, pad=0.02, whole=True)
        y = spanning("agreement", [0.9, 1], *(each.y for each in self.series))
        shown = count(self.result.shown, "query")
        chart = self._chart(x, y, shown)
        caption = f"{shown}: agreement {quoted(self.layout, list(map(self._at, self.series)))}"
        return chart.render("How often the copy agrees with the model", caption)

    def _strengths(self) -> Floats:
        """Return every x of the chart, including those that the study has yet to try."""
        planned = np.array(self.result.grid[self.result.key], dtype=np.float64)
        return np.concatenate([planned, *(each.x for each in self.series)])

    def _percent_axis(self) -> Axis:
        return spanning(POISONED, [0], 100 * self._strengths(), pad=0.02)

    def _chart(
        self,
        x: Axis,
        y: Axis,
        shown: str,
        factor: float = 1,
        only_label: str = "",
        *,
        notes: Sequence[str] = (),
        more: Sequence[str] = (),
    ) -> Chart:
        """Draw every curve, with x times `factor`, and a rule at the value that is shown."""
        labels = [
            f"{each.label} ({note})" if note else each.label or only_label
            for each, note in zip(self.series, notes or [""] * len(self.series), strict=True)
        ]
        layout, result = self.layout, self.result
        chart = Chart(layout.terminal, layout.width, self.height, x, y, [*labels, shown, *more])
        for index, (each, label) in enumerate(zip(self.series, labels, strict=True)):
            take_turns = len(self.series) > 1 and len(each.x) > 2
            draw_series(chart, factor * each.x, each.y, index, label, take_turns=take_turns)
            if row := row_at(each.rows, result.key, result.shown):
                at = factor * result.shown, values_of([row], result.score)
                chart.points(*at, chart.palette.marker(index), chart.palette.colour(index))
        mark_failures(chart, factor * values_of(result.rows, result.key), result.rows)
        ends, faint = chart.y.value(np.arange(2)), chart.palette.faint
        chart.line(factor * result.shown, ends, faint, ruled=True)
        chart.add_legend(chart.palette.symbol("│", "|"), faint, shown)
        return chart

    def _column(self, name: str) -> list[Score]:
        """Return each curve's column at the value that is shown."""
        key, shown = self.result.key, self.result.shown
        return [row_at(each.rows, key, shown).get(name) for each in self.series]

    def _at(self, series: Series) -> str:
        """Quote a curve at the value that is shown, which an earlier study may not have tried."""
        x, y, shown = series.x, series.y, self.result.shown
        if row := row_at(series.rows, self.result.key, shown):
            return figure(row[self.result.score])
        if len(x) and x[0] <= shown <= x[-1] and np.isfinite(score := np.interp(shown, x, y)):
            return f"≈{figure(float(score))}"
        if series.scale.norm and shown > x[-1]:  # a larger ε never raises the accuracy
            return f"≤{figure(float(y[-1]))}"
        return figure(None)

    def _caption(
        self, shown: str, clean_name: str, clean: Sequence[Score], lower_is_better: bool = False
    ) -> str:
        layout, separator = self.layout, " " if ":" in shown else ": "
        return with_cost(
            layout,
            shown + separator + quoted(layout, list(map(self._at, self.series))),
            clean_name + separator.rstrip(),
            quoted(layout, list(map(figure, clean))),
            cost_note(layout, clean, lower_is_better=lower_is_better),
        )


def _exactness(series: Series) -> str:
    return "exact" if series.is_exact else "upper bound"
