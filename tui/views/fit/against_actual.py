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
        actual = self._actual()
        is_untrained = self.context.is_untrained
        y = np.full(len(actual), self.chart.y.low) if is_untrained else self.predict().values
        return Scatter(self.chart, self.context, self.slice, actual, y)

    def title(self, prediction: Prediction) -> str:
        return with_equation("Predicted against actual", self.context, self.width)

    def line_cells(self, prediction: Prediction) -> Mask:
        along = self.chart.grid(1, 2 * self.chart.columns)[0]
        return cells_under(self.chart, along, along)

    def draw_model(self, prediction: Prediction) -> None:
        chart = self.chart
        ends = [chart.x.low, chart.x.high]
        chart.line(ends, ends, self.context.palette.muted, "perfect", dashed=True)

    def draw_other(
        self, prediction: Prediction, style: str, label: str, *, dashed: bool = False
    ) -> None:
        self.chart.points(self._actual(), prediction.values, "", style, label)

    def _actual(self) -> Floats:
        return self.slice.data.y[drawn_rows(self.chart, self.context)[0]]
