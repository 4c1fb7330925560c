"""A model over one column: a regression's curve, or a classifier's probabilities."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasMargin
from fitscope.solvers.core.contract import Prediction

from ...plots.axis import Axis
from ..formatting import cell_text, class_label
from .crowding import Mask, cells_under
from .equation import with_equation
from .form import Form
from .history import starting_model

MAX_CURVES = 8
OVERSHOOT = 0.25  # of the axis, added at each end so that steps that overshoot can be seen


class OverOneColumn(Form):
    @property
    def x(self) -> Floats:
        """The places at which the model is evaluated: one for each column of dots."""
        return self.chart.grid(1, 2 * self.chart.columns)[0]

    def rows(self) -> Floats:
        return self.slice.rows_at(self.x)


class Curve(OverOneColumn):
    """A regression over one column."""

    overlays = "residuals", "history", "band", "truth"

    def axes(self) -> tuple[Axis, Axis]:
        across, up = self.slice.axes
        context = self.context
        if "history" not in context.options.overlays or context.prepared.source.limits:
            return across, up
        if (start := starting_model(context)) is None:
            return across, up
        rows = self.slice.rows_at(np.linspace(across.low, across.high, 9))
        # A start far from the data would squeeze it to nothing.
        heights = np.nan_to_num(up.fraction(start.predict_encoded(rows).values)).clip(-1.5, 2.5)
        low, high = min(heights.min() - 0.03, 0), max(heights.max() + 0.03, 1)
        extra = OVERSHOOT * (high - low) * (high - low > 1)
        low, high = low - extra, high + extra
        return across, replace(up, low=float(up.value(low)), high=float(up.value(high)))

    def title(self, prediction: Prediction) -> str:
        return with_equation(self.slice_title("Fit"), self.context, self.width)

    def line_cells(self, prediction: Prediction) -> Mask:
        return cells_under(self.chart, self.x, prediction.values)

    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None:
        chart, palette, predictor = self.chart, self.context.palette, self.context.model.predictor
        chart.line(self.x, prediction.values, palette.strong, "model")
        if isinstance(predictor, HasMargin):
            target = self.context.model.target
            offsets = predictor.margin() * np.array([[-1], [1]])
            for edge in target.from_fitted(target.to_fitted(prediction.values) + offsets):
                chart.line(self.x, edge, palette.muted, "margin", dashed=True, behind=True)
        heights = chart.y.fraction(prediction.values)
        if not ((heights > 0).any() and (heights < 1).any()):
            above = bool((heights >= 1).all())
            subject = "the model is " * (chart.columns >= 30)
            note = f" {'↑' if above else '↓'} {subject}off the plot "
            at = chart.x.value(0.5), chart.y.value(above)
            chart.text(*at, note, palette.warning, align="centre")

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        # A named curve shares the cells in which it meets the model's, so that both show.
        self.chart.line(self.x, prediction.values, style, label, dashed=dashed, behind=not label)


class ProbabilityCurves(OverOneColumn):
    """A classifier over one column: its probabilities and its boundaries."""

    overlays = "history", "probabilities", "band"

    def axes(self) -> tuple[Axis, Axis]:
        target = self.slice.data.target
        centre = self.context.predict("centre", self.slice, lambda: self.slice.fixed_values[None])
        name = f"P({class_label(1, target)})" if len(target.categories) == 2 else "probability"
        return self.slice.axes[0], Axis(0, 1, "class" if centre.probabilities is None else name)

    def title(self, prediction: Prediction) -> str:
        subject = "Decision" if prediction.probabilities is None else "Probability"
        return with_equation(self.slice_title(subject), self.context, self.width)

    def line_cells(self, prediction: Prediction) -> Mask:
        """The points lie along the top and the bottom, so they cover nothing that matters."""
        return np.zeros((self.chart.rows, self.chart.columns), bool)

    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None:
        chart, palette, x = self.chart, self.context.palette, self.x
        predicted = prediction.values.astype(np.int64)
        codes, levels = np.unique(predicted, return_inverse=True)
        chart.shade(levels[None], [palette.region(code, 1) for code in codes])

        changes = np.flatnonzero(np.diff(predicted))[:MAX_CURVES]
        boundaries = [self._boundary(x[i], x[i + 1]) for i in changes]
        for boundary in boundaries:
            chart.line([boundary, boundary], [0, 1], palette.muted, dashed=True)
        curves = self._curves(prediction)
        for code, curve in enumerate(curves):
            chart.line(x, curve, palette.colour(code) if len(curves) > 1 else palette.strong)
        if len(boundaries) == 1 and not chart.x.labels:
            text = cell_text(boundaries[0], self.slice.data.columns[self.slice.columns[0]])
            chart.text(x[min(changes[0] + 6, len(x) - 1)], 0.2, text, palette.strong)

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        for curve in self._curves(prediction):
            self.chart.line(self.x, curve, style, label, dashed=dashed, behind=not label)

    def _curves(self, prediction: Prediction) -> Floats:
        n_classes = self.slice.data.n_classes
        if prediction.probabilities is None:
            return prediction.values[None] / (n_classes - 1)
        return prediction.probabilities.T[int(n_classes == 2) : MAX_CURVES]

    def _boundary(self, low: float, high: float) -> float:
        """Find where the class changes between two values, to more digits than are shown."""
        for _ in range(2):
            x = np.linspace(low, high, 64)
            predicted = self.context.model.predict_encoded(self.slice.rows_at(x)).values
            first = max(1, int(np.argmax(predicted != predicted[0])))
            low, high = x[first - 1], x[first]
        return low / 2 + high / 2
