"""A regression on many columns, as predicted against actual values."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.contract import Prediction

from ...plots.axis import Axis
from .crowding import Mask, cells_under
from .equation import with_equation
from .form import Form
from .points import drawn_rows
from .scatter import Scatter


class AgainstActual(Form):
    """Each row at its actual and its predicted target. A perfect model gives the diagonal."""

    overlays = "residuals", "truth"

    def axes(self) -> tuple[Axis, Axis]:
        target = self.slice.axes[-1]
        x, y = (replace(target, name=f"{w} {target.name}") for w in ("actual", "predicted"))
        return x, y

    def rows(self) -> Floats:
        return self.slice.data.X[drawn_rows(self.chart, self.context)[0]]

    def scatter(self) -> Scatter:
        """Place the rows. Until there are predictions, they lie along the bottom."""
        chart, actual = self.chart, self._actual()
        if not self.context.is_untrained:
            # The better the model, the more rows lie on the diagonal, so it must not hide them.
            predicted = self.predict().values
            return Scatter(chart, self.context, self.slice, actual, predicted, may_yield=False)
        note = "No predictions yet", "The rows lie below, at their actual values."
        chart.text(
            chart.x.value(0.5), chart.y.value(0.7), note, chart.palette.muted, align="centre"
        )
        return Scatter(chart, self.context, self.slice, actual, np.full(len(actual), chart.y.low))

    def title(self, prediction: Prediction) -> str:
        return with_equation("Predicted against actual", self.context, self.width)

    def line_cells(self, prediction: Prediction) -> Mask:
        along = self.chart.grid(1, 2 * self.chart.columns)[0]
        return cells_under(self.chart, along, along)

    def draw_model(self, prediction: Prediction, *, among_dots: bool) -> None:
        chart = self.chart
        ends = [chart.x.low, chart.x.high]
        chart.line(ends, ends, self.context.palette.muted, "perfect", dashed=True)

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        self.chart.points(self._actual(), prediction.values, "", style, label)

    def _actual(self) -> Floats:
        return self.slice.data.y[drawn_rows(self.chart, self.context)[0]]
